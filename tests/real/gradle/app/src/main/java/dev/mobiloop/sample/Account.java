package dev.mobiloop.sample;

final class Account {
    private final String email;

    Account(String email) {
        this.email = email;
    }

    String name() {
        return email.substring(0, email.indexOf('@'));
    }
}
