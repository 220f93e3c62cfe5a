package dev.mobiloop.agent;

import android.app.UiAutomation;
import android.util.JsonWriter;
import android.view.accessibility.AccessibilityEvent;
import java.io.IOException;
import java.util.concurrent.TimeUnit;

/** Counts accessibility events, and keeps the last toast, which has no node. */
final class Events implements UiAutomation.OnAccessibilityEventListener {
  private long count;
  private String toastText;
  private String toastPackage;
  private long toastNanos;

  @Override
  public synchronized void onAccessibilityEvent(AccessibilityEvent event) {
    if (event.getEventType() == AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED
        && Trees.text(event.getClassName()).contains("Toast")
        && !event.getText().isEmpty()) {
      toastText = Trees.text(event.getText().get(0));
      toastPackage = Trees.text(event.getPackageName());
      toastNanos = System.nanoTime();
    }
    count++;
    notifyAll();
  }

  synchronized long count() {
    return count;
  }

  /** Returns the count once it is no longer {@code seen}, or when the time is up. */
  synchronized long await(long seen, long millis) throws InterruptedException {
    long left = TimeUnit.MILLISECONDS.toNanos(millis);
    long deadline = System.nanoTime() + left;
    while (count == seen && left > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
      left = deadline - System.nanoTime();
    }
    return count;
  }

  synchronized void writeToast(JsonWriter json) throws IOException {
    if (toastText != null) {
      json.name("toast").beginObject();
      json.name("text").value(toastText).name("package").value(toastPackage);
      json.name("ageMs").value(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - toastNanos));
      json.endObject();
    }
  }
}
