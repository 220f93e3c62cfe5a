package dev.mobiloop.agent;

import android.app.UiAutomation;
import android.graphics.Bitmap;
import android.util.JsonWriter;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.nio.charset.StandardCharsets;
import org.json.JSONException;
import org.json.JSONObject;

/** What each request does. Reads run side by side; changes run one at a time. */
final class Commands {
  private final UiAutomation automation;
  private final String build;
  private final String token;
  private final Events events = new Events();
  private final Trees trees;
  private final Input input;
  private final Fields fields;

  Commands(UiAutomation automation, String build, String token) {
    this.automation = automation;
    this.build = build;
    this.token = token;
    trees = new Trees(automation, events);
    input = new Input(automation);
    fields = new Fields(trees);
    automation.setOnAccessibilityEventListener(events);
  }

  static JsonWriter json(OutputStream body) throws IOException {
    OutputStreamWriter text = new OutputStreamWriter(body, StandardCharsets.UTF_8);
    return new JsonWriter(new BufferedWriter(text)).beginObject();
  }

  void run(JSONObject request, OutputStream body)
      throws IOException, JSONException, Refusal, InterruptedException {
    String op = request.getString("op");
    if (op.equals("screenshot")) {
      screenshot(body);
      return;
    }
    JsonWriter json = json(body);
    switch (op) {
      case "hello":
        json.name("build").value(build).name("token").value(token);
        break;
      case "look":
        trees.write(json, request.getInt("types"));
        break;
      case "wait":
        json.name("events").value(events.await(request.getLong("seen"), request.getLong("ms")));
        break;
      default:
        change(op, request);
    }
    json.endObject().flush();
  }

  /** Runs {@code last} when no finger is down. */
  synchronized void betweenChanges(Runnable last) {
    last.run();
  }

  private synchronized void change(String op, JSONObject request)
      throws JSONException, Refusal, InterruptedException {
    switch (op) {
      case "touch":
        input.touch(request.getJSONArray("path"));
        break;
      case "keys":
        input.press(request.getJSONArray("codes"));
        break;
      case "replace":
        fields.replace(request.getString("text"), request.getJSONObject("field"));
        break;
      case "clipboard":
        Clipboard.set(request.getString("text"));
        break;
      case "insert":
        fields.insert(request.getString("text"));
        break;
      default:
        throw new Refusal("bad_request", "Unknown request " + op);
    }
  }

  private void screenshot(OutputStream body) throws Refusal {
    Bitmap bitmap = automation.takeScreenshot();
    if (bitmap == null) {
      throw new Refusal("no_picture", "Android gave no picture");
    }
    boolean isWhole = bitmap.compress(Bitmap.CompressFormat.PNG, 100, body);
    bitmap.recycle();
    if (!isWhole) {
      throw new Refusal("no_picture", "The picture could not be encoded");
    }
  }
}
