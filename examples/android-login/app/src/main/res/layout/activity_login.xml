<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android" style="@style/Page">
    <TextView android:id="@+id/title" style="@style/Line.Title" android:text="@string/app_name" />
    <EditText android:id="@+id/email" style="@style/Line"
        android:hint="@string/email" android:inputType="textEmailAddress" />
    <EditText android:id="@+id/password" style="@style/Line"
        android:hint="@string/password" android:inputType="textPassword" />
    <CheckBox android:id="@+id/remember" style="@style/Line" android:text="@string/remember" />
    <TextView android:id="@+id/error" style="@style/Line"
        android:textColor="#B00020" android:visibility="gone" />
    <Button android:id="@+id/sign_in" style="@style/Line" android:text="@string/sign_in" />
</LinearLayout>
