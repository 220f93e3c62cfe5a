package dev.mobiloop.agent;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.app.UiAutomation;
import android.app.UiAutomationConnection;
import android.net.LocalServerSocket;
import android.net.LocalSocket;
import android.os.Looper;
import android.os.RemoteException;
import android.os.ServiceManager;
import android.system.Os;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.UUID;

/**
 * Started by {@code app_process} as the shell user, with its build and its idle limit in
 * milliseconds. It prints one line: {@code ready}, or {@code failed CODE: message}.
 */
public final class Main {
  private static final String SOCKET = "mobiloop-agent";
  private static final String TOKEN_FILE = "/data/local/tmp/mobiloop-agent.token";
  private static final int ROOT_UID = 0;
  private static final int SHELL_UID = 2000;
  /** The slot is freed a little after its last holder has died. */
  private static final int SLOT_TRIES = 10;
  private static final int SLOT_PAUSE_MILLIS = 200;

  private static volatile UiAutomation connected;

  private interface Work {
    void run() throws Exception;
  }

  private Main() {}

  public static void main(String[] args) {
    // For the framework's own threads, so that the host hears of their failure too.
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> fail("failed", error.toString()));
    Looper.prepareMainLooper();
    // Connecting waits for a callback, so it must not be done on the looper's thread.
    spawn(() -> run(args[0], Long.parseLong(args[1])));
    Looper.loop();
  }

  static boolean admits(int uid) {
    return uid == ROOT_UID || uid == SHELL_UID;
  }

  private static void run(String build, long idleMillis) throws Exception {
    try (LocalServerSocket listener = listen()) {
      String token = writeToken();
      UiAutomation automation = connect();
      Server server = new Server(new Commands(automation, build, token), () -> exit(0));
      spawn(() -> server.exitWhenIdle(idleMillis));
      System.out.println("ready");
      while (true) {
        LocalSocket client = listener.accept();
        spawn(() -> serve(server, client));
      }
    }
  }

  private static LocalServerSocket listen() throws Refusal {
    try {
      return new LocalServerSocket(SOCKET);
    } catch (IOException error) {
      throw new Refusal("socket_taken", error.toString());
    }
  }

  /** Any app can listen on an abstract name. None can read this file, so it proves who answers. */
  private static String writeToken() throws IOException {
    String token = UUID.randomUUID().toString();
    new File(TOKEN_FILE).delete();
    Os.umask(0077);
    try (FileOutputStream file = new FileOutputStream(TOKEN_FILE)) {
      file.write(token.getBytes(StandardCharsets.UTF_8));
    }
    return token;
  }

  private static UiAutomation connect() throws Refusal, InterruptedException, RemoteException {
    for (int tries = 1; connected == null; tries++) {
      // A new one each time: after a failure it counts itself as still connecting.
      UiAutomation fresh = new UiAutomation(Looper.getMainLooper(), new UiAutomationConnection());
      try {
        fresh.connect(UiAutomation.FLAG_DONT_SUPPRESS_ACCESSIBILITY_SERVICES);
        connected = fresh;
      } catch (IllegalStateException taken) {
        if (tries == SLOT_TRIES) {
          throw new Refusal("slot_taken", taken.toString());
        }
        Thread.sleep(SLOT_PAUSE_MILLIS);
      }
    }
    AccessibilityServiceInfo service = connected.getServiceInfo();
    service.flags |= AccessibilityServiceInfo.FLAG_RETRIEVE_INTERACTIVE_WINDOWS;
    connected.setServiceInfo(service);
    // Without the system server every read would come back empty.
    ServiceManager.getService("accessibility").linkToDeath(() -> exit(1), 0);
    return connected;
  }

  private static void serve(Server server, LocalSocket client) throws InterruptedException {
    try (LocalSocket socket = client) {
      if (admits(socket.getPeerCredentials().getUid())) {
        server.serve(socket.getInputStream(), socket.getOutputStream());
      }
    } catch (IOException ended) {
      // The host hangs up when a call ends or is cancelled.
    }
  }

  private static void spawn(Work work) {
    Runnable guarded =
        () -> {
          try {
            work.run();
          } catch (Refusal refusal) {
            fail(refusal.code, refusal.getMessage());
          } catch (Throwable error) {
            // Left uncaught it would be logged as a crash, which could be taken for the app's.
            fail("failed", error.toString());
          }
        };
    new Thread(guarded).start();
  }

  private static void fail(String code, String message) {
    System.out.println("failed " + code + ": " + message.replace('\n', ' '));
    exit(1);
  }

  /** Frees the slot first, so that whoever sees this process end can take it at once. */
  private static void exit(int status) {
    try {
      if (connected != null) {
        connected.disconnect();
      }
    } finally {
      Runtime.getRuntime().halt(status);
    }
  }
}
