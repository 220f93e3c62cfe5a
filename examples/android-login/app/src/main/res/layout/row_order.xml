<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android"
    android:id="@+id/order" style="@style/Line" android:gravity="center_vertical">
    <TextView android:id="@+id/name" android:layout_width="0dp"
        android:layout_height="wrap_content" android:layout_weight="1" />
    <ImageButton android:id="@+id/delete" android:layout_width="56dp" android:layout_height="56dp"
        android:contentDescription="@string/delete" android:src="@android:drawable/ic_menu_delete" />
</LinearLayout>
