package dev.mobiloop.agent;

import android.app.UiAutomation;
import android.graphics.Bitmap;
import android.graphics.Rect;
import android.view.InputEvent;
import android.view.View;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import android.view.inspector.WindowInspector;
import java.util.List;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;
import org.robolectric.shadows.ShadowUiAutomation;

/** Stands for the system server. The nodes, and what is done to them, are the framework's own. */
@Implements(UiAutomation.class)
public class ShadowAutomation extends ShadowUiAutomation {
  static boolean isAppAlive;
  private static UiAutomation.OnAccessibilityEventListener listener;

  static void tell(AccessibilityEvent event) {
    listener.onAccessibilityEvent(event);
  }

  @Implementation
  protected void setOnAccessibilityEventListener(UiAutomation.OnAccessibilityEventListener given) {
    listener = given;
  }

  /** The app's windows are all modal, so only the top one is listed. */
  @Implementation
  protected List<AccessibilityWindowInfo> getWindows() {
    AccessibilityNodeInfo root = AppProcess.onMainThread(() -> isAppAlive ? topRoot() : launcher());
    return List.of(ShadowWindow.around(root));
  }

  @Implementation
  protected boolean injectInputEvent(InputEvent event, boolean sync, boolean waitForAnimations) {
    return AppProcess.onMainThread(() -> !isAppAlive || injectInputEvent(event));
  }

  @Implementation
  @Override
  protected Bitmap takeScreenshot() {
    return AppProcess.onMainThread(super::takeScreenshot);
  }

  private static AccessibilityNodeInfo topRoot() {
    List<View> roots = WindowInspector.getGlobalWindowViews();
    roots.removeIf(view -> !view.isAttachedToWindow());
    View top = roots.get(roots.size() - 1);
    AccessibilityNodeInfo root = top.createAccessibilityNodeInfo();
    root.setQueryFromAppProcessEnabled(top, true);
    return root;
  }

  private static AccessibilityNodeInfo launcher() {
    AccessibilityNodeInfo root = new AccessibilityNodeInfo();
    root.setClassName("android.widget.FrameLayout");
    root.setPackageName("com.android.launcher3");
    root.setBoundsInScreen(new Rect(0, 0, 1080, 2400));
    root.setVisibleToUser(true);
    root.setEnabled(true);
    return root;
  }
}
