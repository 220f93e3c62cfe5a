package dev.mobiloop.agent;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.TimeUnit;
import org.json.JSONException;
import org.json.JSONObject;

/**
 * Frames on a connection: a big-endian length, then that many bytes. A request is JSON. A reply is
 * a status byte and a body.
 */
final class Server {
  private static final int MAX_REQUEST_BYTES = 1 << 20;
  private static final int OK = 0;
  private static final int REFUSED = 1;

  private final Commands commands;
  private final Runnable exit;
  private int running;
  private long lastNanos = System.nanoTime();

  Server(Commands commands, Runnable exit) {
    this.commands = commands;
    this.exit = exit;
  }

  /** Answers requests until the connection ends. */
  void serve(InputStream input, OutputStream output) throws IOException, InterruptedException {
    DataInputStream frames = new DataInputStream(new BufferedInputStream(input));
    while (true) {
      int length = frames.readInt();
      if (length < 0 || length > MAX_REQUEST_BYTES) {
        throw new IOException("A request of " + length + " bytes");
      }
      byte[] request = new byte[length];
      frames.readFully(request);
      count(1);
      try {
        byte[] reply = answer(new String(request, StandardCharsets.UTF_8));
        // One write, as each becomes a packet of its own.
        output.write(ByteBuffer.allocate(4 + reply.length).putInt(reply.length).put(reply).array());
      } finally {
        count(-1);
      }
    }
  }

  /** Exits once no request has run for this long. An open connection alone does not count. */
  synchronized void exitWhenIdle(long millis) throws InterruptedException {
    long limit = TimeUnit.MILLISECONDS.toNanos(millis);
    for (long left = limit; left > 0; ) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
      left = running > 0 ? limit : limit - (System.nanoTime() - lastNanos);
    }
    exit.run();
  }

  private synchronized void count(int change) {
    running += change;
    lastNanos = System.nanoTime();
  }

  private byte[] answer(String text) throws IOException, InterruptedException {
    try {
      JSONObject request = new JSONObject(text);
      if (request.getString("op").equals("quit")) {
        // No reply: the connection's end tells the host that the process is gone.
        commands.betweenChanges(exit);
        throw new IOException("Quit");
      }
      ByteArrayOutputStream reply = new ByteArrayOutputStream();
      reply.write(OK);
      commands.run(request, reply);
      return reply.toByteArray();
    } catch (Refusal refusal) {
      return refusal(refusal.code, refusal.getMessage());
    } catch (JSONException malformed) {
      // Its message quotes the request, which may hold a password.
      return refusal("bad_request", "The request is malformed");
    } catch (SecurityException denied) {
      return refusal("denied", denied.toString());
    } catch (RuntimeException | LinkageError error) {
      return refusal("failed", error.toString());
    }
  }

  private static byte[] refusal(String code, String message) throws IOException {
    ByteArrayOutputStream reply = new ByteArrayOutputStream();
    reply.write(REFUSED);
    Commands.json(reply).name("code").value(code).name("message").value(message).endObject().flush();
    return reply.toByteArray();
  }
}
