package dev.mobiloop.agent;

import android.graphics.Rect;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadow.api.Shadow;

/** An app's focused window. Robolectric's own takes no real node as its root. */
@Implements(AccessibilityWindowInfo.class)
public class ShadowWindow {
  private AccessibilityNodeInfo root;

  static AccessibilityWindowInfo around(AccessibilityNodeInfo root) {
    AccessibilityWindowInfo window = new AccessibilityWindowInfo();
    window.setType(AccessibilityWindowInfo.TYPE_APPLICATION);
    window.setFocused(true);
    Shadow.<ShadowWindow>extract(window).root = root;
    return window;
  }

  @Implementation
  protected AccessibilityNodeInfo getRoot() {
    return root;
  }

  @Implementation
  protected void getBoundsInScreen(Rect bounds) {
    root.getBoundsInScreen(bounds);
  }
}
