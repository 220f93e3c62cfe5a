package dev.mobiloop.agent;

import android.app.UiAutomation;
import android.os.Build;
import android.view.InputEvent;
import android.view.accessibility.AccessibilityInteractionClient;
import android.view.accessibility.AccessibilityNodeInfo;

/** Everything that differs between Android versions. */
final class Compat {
  private static final int SDK = Build.VERSION.SDK_INT;

  private Compat() {}

  /** Events keep the cache fresh, but not every change sends one. */
  static void clearCache(UiAutomation automation) {
    if (SDK >= 33) {
      clearConnectionCache(automation);
    } else {
      clearProcessCache();
    }
  }

  static boolean inject(UiAutomation automation, InputEvent event) {
    return SDK >= 31 ? injectAtOnce(automation, event) : automation.injectInputEvent(event, true);
  }

  static boolean isHeading(AccessibilityNodeInfo node) {
    return SDK >= 28 && headingFlag(node);
  }

  static AccessibilityNodeInfo child(AccessibilityNodeInfo node, int index) {
    return SDK >= 33 ? childWithDescendants(node, index) : node.getChild(index);
  }

  @Api(from = 33)
  private static void clearConnectionCache(UiAutomation automation) {
    AccessibilityInteractionClient.getInstance().clearCache(automation.getConnectionId());
  }

  /** By reflection, as the framework that this is compiled against no longer has the method. */
  @Api(to = 32, reflects = "android/view/accessibility/AccessibilityInteractionClient.clearCache()V")
  private static void clearProcessCache() {
    try {
      AccessibilityInteractionClient.class
          .getMethod("clearCache")
          .invoke(AccessibilityInteractionClient.getInstance());
    } catch (ReflectiveOperationException error) {
      throw new IllegalStateException("The accessibility cache cannot be cleared", error);
    }
  }

  /** The public call first waits for window animations, which can take seconds. */
  @Api(from = 31)
  private static boolean injectAtOnce(UiAutomation automation, InputEvent event) {
    return automation.injectInputEvent(event, true, false);
  }

  @Api(from = 28)
  private static boolean headingFlag(AccessibilityNodeInfo node) {
    return node.isHeading();
  }

  @Api(from = 33)
  private static AccessibilityNodeInfo childWithDescendants(AccessibilityNodeInfo node, int index) {
    return node.getChild(index, AccessibilityNodeInfo.FLAG_PREFETCH_DESCENDANTS_HYBRID);
  }
}
