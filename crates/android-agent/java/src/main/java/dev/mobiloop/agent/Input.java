package dev.mobiloop.agent;

import android.app.UiAutomation;
import android.os.SystemClock;
import android.view.InputDevice;
import android.view.KeyCharacterMap;
import android.view.KeyEvent;
import android.view.MotionEvent;
import org.json.JSONArray;
import org.json.JSONException;

/** Touches and keys. */
final class Input {
  private final UiAutomation automation;

  Input(UiAutomation automation) {
    this.automation = automation;
  }

  /** One finger along {@code [x, y, millis]} points: down at the first, up at the last. */
  void touch(JSONArray path) throws JSONException, Refusal, InterruptedException {
    int[][] points = new int[path.length()][];
    for (int index = 0; index < points.length; index++) {
      JSONArray point = path.getJSONArray(index);
      points[index] = new int[] {point.getInt(0), point.getInt(1), point.getInt(2)};
    }
    if (points.length < 2) {
      throw new Refusal("bad_request", "A touch needs two points or more");
    }
    long downTime = SystemClock.uptimeMillis();
    require(move(downTime, MotionEvent.ACTION_DOWN, points[0]));
    long start = System.nanoTime();
    int last = points.length - 1;
    for (int index = 1; index <= last; index++) {
      long early = points[index][2] - (System.nanoTime() - start) / 1_000_000;
      // A slow device skips points rather than turn a fling into a drag.
      boolean isNeeded = early >= 0 || index == 1 || index >= last - 1;
      Thread.sleep(Math.max(early, 0));
      // Once the finger is down, a window that closes under it is the app's doing and no failure.
      if (isNeeded) {
        int action = index == last ? MotionEvent.ACTION_UP : MotionEvent.ACTION_MOVE;
        move(downTime, action, points[index]);
      }
    }
  }

  void press(JSONArray codes) throws JSONException, Refusal {
    for (int index = 0; index < codes.length(); index++) {
      long downTime = SystemClock.uptimeMillis();
      boolean isTaken = key(downTime, KeyEvent.ACTION_DOWN, codes.getInt(index));
      key(downTime, KeyEvent.ACTION_UP, codes.getInt(index));
      require(isTaken);
    }
  }

  private boolean move(long downTime, int action, int[] point) {
    // Gesture detectors drop events that have no tool type or no pressure.
    MotionEvent.PointerProperties[] finger = {new MotionEvent.PointerProperties()};
    finger[0].id = 0;
    finger[0].toolType = MotionEvent.TOOL_TYPE_FINGER;
    MotionEvent.PointerCoords[] at = {new MotionEvent.PointerCoords()};
    at[0].x = point[0];
    at[0].y = point[1];
    at[0].pressure = 1;
    at[0].size = 1;
    long now = SystemClock.uptimeMillis();
    int source = InputDevice.SOURCE_TOUCHSCREEN;
    return Compat.inject(
        automation, MotionEvent.obtain(downTime, now, action, 1, finger, at, 0, 0, 1, 1, 0, 0, source, 0));
  }

  private boolean key(long downTime, int action, int code) {
    long now = SystemClock.uptimeMillis();
    int device = KeyCharacterMap.VIRTUAL_KEYBOARD;
    int source = InputDevice.SOURCE_KEYBOARD;
    return Compat.inject(
        automation, new KeyEvent(downTime, now, action, code, 0, 0, device, 0, 0, source));
  }

  private static void require(boolean isTaken) throws Refusal {
    if (!isTaken) {
      throw new Refusal("input_rejected", "Android did not take the input");
    }
  }
}
