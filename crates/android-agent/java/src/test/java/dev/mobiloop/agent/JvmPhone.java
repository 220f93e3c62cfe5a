package dev.mobiloop.agent;

import android.app.UiAutomation;
import android.content.ClipData;
import android.content.IClipboard;
import androidx.test.platform.app.InstrumentationRegistry;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;
import org.robolectric.annotation.GraphicsMode;
import org.robolectric.shadows.ShadowServiceManager;

/**
 * Runs an app and the agent under Robolectric, and serves the agent on a loopback port until stdin
 * closes. The line {@code launch} starts the app afresh, and a number sets the agent's idle limit.
 * It prints {@code phone: ready PORT} after each launch, and {@code phone: exit} where the agent
 * would exit. After a crash it prints the trace, then {@code phone: crashed}, and waits for a line.
 */
@RunWith(RobolectricTestRunner.class)
@GraphicsMode(GraphicsMode.Mode.NATIVE)
@Config(
    sdk = 34,
    qualifiers = "w411dp-h914dp-420dpi",
    shadows = {ShadowAutomation.class, ShadowWindow.class})
public class JvmPhone {
  private final BlockingQueue<String> orders = new LinkedBlockingQueue<>();

  @Test
  public void serve() throws Exception {
    UiAutomation automation = InstrumentationRegistry.getInstrumentation().getUiAutomation();
    String build = System.getProperty("agent.build");
    Commands commands = new Commands(automation, build, System.getProperty("agent.token"));
    Server server = new Server(commands, () -> System.out.println("phone: exit"));
    ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    new Thread(() -> accept(listener, server)).start();
    new Thread(this::readOrders).start();

    addClipboardService();
    AppProcess app = new AppProcess();
    while (true) {
      try {
        String order = orders.poll();
        if ("launch".equals(order)) {
          app.launch();
          System.out.println("phone: ready " + listener.getLocalPort());
        } else if (order != null) {
          new Thread(() -> exitWhenIdle(server, Long.parseLong(order))).start();
        }
        app.step();
      } catch (RuntimeException uncaught) {
        report(uncaught);
        app.die();
      }
    }
  }

  /** Nothing is read from the screen until the host has put the trace into the phone's log. */
  private void report(RuntimeException uncaught) throws InterruptedException {
    for (String line : android.util.Log.getStackTraceString(uncaught).split("\n")) {
      System.out.println("phone: trace " + line);
    }
    System.out.println("phone: crashed");
    orders.take();
  }

  private static void exitWhenIdle(Server server, long millis) {
    try {
      server.exitWhenIdle(millis);
    } catch (InterruptedException error) {
      throw new IllegalStateException(error);
    }
  }

  /** Like Android's, it serves the shell user only under the shell's package name. */
  private static void addClipboardService() {
    ClipData[] held = new ClipData[1];
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (method.getName().equals("setPrimaryClip") && "com.android.shell".equals(arguments[1])) {
            held[0] = (ClipData) arguments[0];
          }
          return method.getName().equals("getPrimaryClip") ? held[0] : null;
        };
    Class<?>[] types = {IClipboard.class};
    Object service = Proxy.newProxyInstance(IClipboard.class.getClassLoader(), types, handler);
    ShadowServiceManager.addBinderService("clipboard", IClipboard.class, (IClipboard) service);
  }

  private void readOrders() {
    new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))
        .lines()
        .forEach(orders::add);
    Runtime.getRuntime().halt(0);
  }

  private static void accept(ServerSocket listener, Server server) {
    try {
      while (true) {
        Socket client = listener.accept();
        client.setTcpNoDelay(true);
        new Thread(() -> converse(client, server)).start();
      }
    } catch (IOException error) {
      throw new IllegalStateException(error);
    }
  }

  private static void converse(Socket client, Server server) {
    try (client) {
      server.serve(client.getInputStream(), client.getOutputStream());
    } catch (IOException | InterruptedException ended) {
      // The host hangs up when a call ends or is cancelled.
    }
  }
}
