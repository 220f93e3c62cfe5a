package dev.mobiloop.sample;

import android.app.Activity;
import android.content.Intent;
import android.os.Bundle;
import android.view.View;
import android.widget.EditText;
import android.widget.TextView;
import java.util.Collections;
import java.util.Map;

public class LoginActivity extends Activity {
  private static final Map<String, String> NAMES =
      Collections.singletonMap("ada@example.com", "Ada Lovelace");

  @Override
  protected void onCreate(Bundle state) {
    super.onCreate(state);
    setContentView(R.layout.activity_login);
    findViewById(R.id.sign_in).setOnClickListener(view -> signIn());
  }

  private void signIn() {
    EditText emailField = findViewById(R.id.email);
    EditText passwordField = findViewById(R.id.password);
    String email = emailField.getText().toString();
    String password = passwordField.getText().toString();
    if (email.equals("ada@example.com") && password.equals("correct horse")) {
      String firstName = NAMES.get(email).split(" ")[0];
      startActivity(new Intent(this, HomeActivity.class).putExtra(HomeActivity.NAME, firstName));
      finish();
    } else {
      TextView error = findViewById(R.id.error);
      error.setText(R.string.wrong_credentials);
      error.setVisibility(View.VISIBLE);
    }
  }
}
