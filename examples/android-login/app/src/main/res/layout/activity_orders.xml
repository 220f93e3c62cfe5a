<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android" style="@style/Page">
    <TextView android:id="@+id/title" style="@style/Line.Title" android:text="@string/orders" />
    <ListView android:id="@+id/orders"
        android:layout_width="match_parent" android:layout_height="match_parent" />
</LinearLayout>
