package dev.mobiloop.agent;

/** A request that was not carried out. The host branches on the code. */
final class Refusal extends Exception {
  private static final long serialVersionUID = 1L;

  final String code;

  Refusal(String code, String message) {
    super(message);
    this.code = code;
  }
}
