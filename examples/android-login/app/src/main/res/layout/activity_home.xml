<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android" style="@style/Page">
    <TextView android:id="@+id/title" style="@style/Line.Title" android:text="@string/home" />
    <TextView android:id="@+id/greeting" style="@style/Line" />
    <Button android:id="@+id/orders" style="@style/Line" android:text="@string/orders" />
    <Button android:id="@+id/scan" style="@style/Line" android:text="@string/scan" />
    <Switch android:id="@+id/notifications" style="@style/Line" android:text="@string/notifications" />
    <Button android:id="@+id/sign_out" style="@style/Line" android:text="@string/sign_out" />
</LinearLayout>
