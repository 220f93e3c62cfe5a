package dev.mobiloop.sample;

import android.Manifest;
import android.app.Activity;
import android.content.Intent;
import android.os.Bundle;
import android.widget.TextView;

public class HomeActivity extends Activity {
  static final String NAME = "name";

  @Override
  protected void onCreate(Bundle state) {
    super.onCreate(state);
    setContentView(R.layout.activity_home);
    TextView greeting = findViewById(R.id.greeting);
    greeting.setText(getString(R.string.welcome, getIntent().getStringExtra(NAME)));

    findViewById(R.id.orders)
        .setOnClickListener(view -> startActivity(new Intent(this, OrdersActivity.class)));
    findViewById(R.id.scan)
        .setOnClickListener(view -> requestPermissions(new String[] {Manifest.permission.CAMERA}, 0));
    findViewById(R.id.sign_out).setOnClickListener(view -> signOut());
  }

  private void signOut() {
    startActivity(new Intent(this, LoginActivity.class));
    finish();
  }
}
