<?xml version="1.0" encoding="utf-8"?>
<resources>
    <string name="app_name">Sample</string>
    <string name="email">Email</string>
    <string name="password">Password</string>
    <string name="remember">Remember me</string>
    <string name="sign_in">Sign in</string>
    <string name="wrong_credentials">Wrong email or password</string>
    <string name="home">Home</string>
    <string name="welcome">Welcome, %s</string>
    <string name="orders">Orders</string>
    <string name="scan">Scan a code</string>
    <string name="notifications">Notifications</string>
    <string name="sign_out">Sign out</string>
    <string name="order">Order %d</string>
    <string name="on_its_way">%s is on its way</string>
    <string name="delete">Delete</string>
    <string name="delete_question">Delete %s?</string>
    <string name="cancel">Cancel</string>
</resources>
