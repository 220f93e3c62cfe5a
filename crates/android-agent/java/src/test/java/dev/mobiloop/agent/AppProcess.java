package dev.mobiloop.agent;

import android.app.Activity;
import android.app.Application;
import android.content.Intent;
import android.os.Looper;
import android.view.accessibility.AccessibilityEvent;
import android.view.accessibility.AccessibilityManager;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.robolectric.Robolectric;
import org.robolectric.RuntimeEnvironment;
import org.robolectric.android.controller.ActivityController;
import org.robolectric.shadow.api.Shadow;
import org.robolectric.shadows.ShadowAccessibilityManager;
import org.robolectric.shadows.ShadowApplication;
import org.robolectric.shadows.ShadowChoreographer;
import org.robolectric.shadows.ShadowLooper;
import org.robolectric.shadows.ShadowToast;

/** What the system does for an app and Robolectric does not: time, the activity stack and events. */
final class AppProcess {
  private static final BlockingQueue<Runnable> TASKS = new LinkedBlockingQueue<>();

  private final Application application = RuntimeEnvironment.getApplication();
  private final ShadowAccessibilityManager accessibility =
      Shadow.extract(application.getSystemService(AccessibilityManager.class));
  private final ArrayDeque<ActivityController<? extends Activity>> stack = new ArrayDeque<>();
  private long lastNanos = System.nanoTime();
  private int eventsTold;

  AppProcess() {
    accessibility.setEnabled(true);
    // Otherwise each frame moves the clock on at once, and a blinking caret never ends.
    ShadowChoreographer.setPaused(true);
    ShadowChoreographer.setFrameDelay(Duration.ofMillis(16));
  }

  static <T> T onMainThread(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    TASKS.add(task);
    try {
      return task.get();
    } catch (InterruptedException | ExecutionException error) {
      throw new IllegalStateException(error);
    }
  }

  void launch() throws ClassNotFoundException {
    die();
    ShadowAutomation.isAppAlive = true;
    start(application.getPackageManager().getLaunchIntentForPackage(application.getPackageName()));
  }

  void die() {
    while (!stack.isEmpty()) {
      stack.pop().close();
    }
    ShadowAutomation.isAppAlive = false;
    ShadowAutomation.tell(new AccessibilityEvent(AccessibilityEvent.TYPE_WINDOWS_CHANGED));
  }

  /** Lets the app catch up with the wall clock. What the app throws comes out of here. */
  void step() throws InterruptedException, ClassNotFoundException {
    Runnable task = TASKS.poll(1, TimeUnit.MILLISECONDS);
    if (task != null) {
      task.run();
    }
    long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastNanos);
    lastNanos += TimeUnit.MILLISECONDS.toNanos(millis);
    // A JVM that is still warming up must not turn a tap into a long press.
    idle(Math.min(millis, 16));
    changeActivities();
    tellEvents();
  }

  private static void idle(long millis) {
    Shadow.<ShadowLooper>extract(Looper.getMainLooper()).idleFor(Duration.ofMillis(millis));
  }

  private void changeActivities() throws ClassNotFoundException {
    Intent next = Shadow.<ShadowApplication>extract(application).getNextStartedActivity();
    boolean hasFinished = !stack.isEmpty() && stack.peek().get().isFinishing();
    if (hasFinished) {
      stack.pop().close();
    }
    if (next != null && next.getComponent() != null) {
      if (!hasFinished) {
        stack.peek().windowFocusChanged(false).pause().stop();
      }
      start(next);
    } else if (hasFinished && stack.isEmpty()) {
      die();
    } else if (hasFinished) {
      stack.peek().restart().resume().windowFocusChanged(true);
    }
    if (hasFinished) {
      ShadowAutomation.tell(new AccessibilityEvent(AccessibilityEvent.TYPE_WINDOWS_CHANGED));
    }
  }

  private void start(Intent intent) throws ClassNotFoundException {
    Class<?> type = Class.forName(intent.getComponent().getClassName());
    stack.push(Robolectric.buildActivity(type.asSubclass(Activity.class), intent).setup());
    idle(50);
    stack.peek().windowFocusChanged(true);
  }

  private void tellEvents() {
    List<AccessibilityEvent> sent = accessibility.getSentAccessibilityEvents();
    sent.subList(eventsTold, sent.size()).forEach(ShadowAutomation::tell);
    eventsTold = sent.size();

    // The system draws a toast, and sends this event for it.
    String toast = ShadowToast.getTextOfLatestToast();
    if (toast != null) {
      ShadowToast.reset();
      AccessibilityEvent event = new AccessibilityEvent(AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED);
      event.setClassName("android.widget.Toast");
      event.setPackageName(application.getPackageName());
      event.getText().add(toast);
      ShadowAutomation.tell(event);
    }
  }
}
