package dev.mobiloop.agent;

import android.app.UiAutomation;
import android.graphics.Point;
import android.graphics.Rect;
import android.hardware.display.DisplayManagerGlobal;
import android.util.JsonWriter;
import android.view.Display;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.io.IOException;
import java.util.List;

/** Reads the windows and their nodes, never from the cache. */
final class Trees {
  private final UiAutomation automation;
  private final Events events;

  Trees(UiAutomation automation, Events events) {
    this.automation = automation;
    this.events = events;
  }

  static String text(CharSequence text) {
    return text == null ? "" : text.toString();
  }

  /**
   * Lists every window, topmost first. Those of {@code types}, a bit for each type, come with their
   * nodes, and so does the focused one unless no type is asked for.
   */
  void write(JsonWriter json, int types) throws IOException, Refusal {
    // Counted first, so that a change during the read ends the next wait.
    long before = events.count();
    Compat.clearCache(automation);
    json.name("events").value(before);
    writeDisplay(json);

    boolean hasGaps = false;
    Rect bounds = new Rect();
    List<AccessibilityWindowInfo> windows = automation.getWindows();
    json.name("windows").beginArray();
    for (AccessibilityWindowInfo window : windows) {
      window.getBoundsInScreen(bounds);
      beginWindow(json, window.getType(), window.isFocused(), bounds);
      if ((types >> window.getType() & 1) != 0 || types != 0 && window.isFocused()) {
        hasGaps |= writeNodes(json, window.getRoot());
      }
      json.endObject();
    }
    // Android lists no windows for a moment after a service connects.
    AccessibilityNodeInfo active = windows.isEmpty() ? automation.getRootInActiveWindow() : null;
    if (active != null) {
      active.getBoundsInScreen(bounds);
      beginWindow(json, AccessibilityWindowInfo.TYPE_APPLICATION, true, bounds);
      hasGaps = types != 0 && writeNodes(json, active);
      json.endObject();
    }
    json.endArray();
    json.name("torn").value(hasGaps && events.count() != before);
    events.writeToast(json);
  }

  /** The text field that has the input focus, or null. The keyboard's own are passed over. */
  AccessibilityNodeInfo focusedField() throws Refusal {
    Compat.clearCache(automation);
    AccessibilityNodeInfo root = null;
    for (AccessibilityWindowInfo window : automation.getWindows()) {
      if (window.isFocused() && window.getType() != AccessibilityWindowInfo.TYPE_INPUT_METHOD) {
        root = window.getRoot();
      }
    }
    // A search, because findFocus stops at the view that hosts a Compose or Flutter field.
    Walk walk = new Walk(root != null ? root : automation.getRootInActiveWindow());
    for (AccessibilityNodeInfo node = walk.next(); node != null; node = walk.next()) {
      if (node.isFocused() && (node.isEditable() || text(node.getClassName()).endsWith("EditText"))) {
        return node;
      }
    }
    return null;
  }

  private static void writeDisplay(JsonWriter json) throws IOException {
    Display display = DisplayManagerGlobal.getInstance().getRealDisplay(Display.DEFAULT_DISPLAY);
    Point size = new Point();
    display.getRealSize(size);
    json.name("width").value(size.x).name("height").value(size.y);
    json.name("rotation").value(display.getRotation());
  }

  private static void beginWindow(JsonWriter json, int type, boolean isFocused, Rect bounds)
      throws IOException {
    json.beginObject().name("type").value(type).name("focused").value(isFocused).name("bounds");
    writeBounds(json, bounds);
  }

  /** Returns whether some node could not be had. */
  private static boolean writeNodes(JsonWriter json, AccessibilityNodeInfo root)
      throws IOException, Refusal {
    Rect bounds = new Rect();
    Walk walk = new Walk(root);
    json.name("nodes").beginArray();
    for (AccessibilityNodeInfo node = walk.next(); node != null; node = walk.next()) {
      node.getBoundsInScreen(bounds);
      json.beginArray().value(walk.depth()).value(flags(node));
      writeBounds(json, bounds);
      json.value(text(node.getClassName())).value(text(node.getPackageName()));
      json.value(text(node.getViewIdResourceName())).value(text(node.getText()));
      json.value(text(node.getContentDescription())).value(text(node.getHintText()));
      json.value(text(node.getError())).endArray();
    }
    json.endArray();
    return root == null || walk.hasGaps();
  }

  private static void writeBounds(JsonWriter json, Rect bounds) throws IOException {
    json.beginArray().value(bounds.left).value(bounds.top);
    json.value(bounds.right).value(bounds.bottom).endArray();
  }

  /** A bit each, in the order that the host's {@code FLAGS} has. */
  private static int flags(AccessibilityNodeInfo node) {
    boolean[] flags = {
      node.isCheckable(),
      node.isChecked(),
      node.isClickable(),
      node.isEnabled(),
      node.isFocusable(),
      node.isFocused(),
      node.isScrollable(),
      node.isLongClickable(),
      node.isPassword(),
      node.isSelected(),
      node.isVisibleToUser(),
      node.isEditable(),
      node.isShowingHintText(),
      Compat.isHeading(node),
    };
    int bits = 0;
    for (int bit = 0; bit < flags.length; bit++) {
      bits |= flags[bit] ? 1 << bit : 0;
    }
    return bits;
  }
}
