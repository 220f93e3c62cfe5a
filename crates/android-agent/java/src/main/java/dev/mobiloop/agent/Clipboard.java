package dev.mobiloop.agent;

import android.content.ClipData;
import android.content.IClipboard;
import android.os.ServiceManager;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/** The clipboard, for which adb has no command. */
final class Clipboard {
  private static final String CALLER = "com.android.shell";

  private Clipboard() {}

  /** Reads the text back, as Android drops without a word what it does not allow. */
  static void set(String text) throws Refusal {
    IClipboard service = IClipboard.Stub.asInterface(ServiceManager.getService("clipboard"));
    write(service, ClipData.newPlainText("", text));
    ClipData held = read(service);
    if (held == null || !text.equals(Trees.text(held.getItemAt(0).getText()))) {
      throw new Refusal("text_rejected", "The clipboard did not keep the text. Is the device locked?");
    }
  }

  @Api(reflects = "android/content/IClipboard.setPrimaryClip(Landroid/content/ClipData;Ljava/lang/String;")
  private static void write(IClipboard service, ClipData clip) throws Refusal {
    call(service, "setPrimaryClip", clip);
  }

  @Api(reflects = "android/content/IClipboard.getPrimaryClip(Ljava/lang/String;")
  private static ClipData read(IClipboard service) throws Refusal {
    return (ClipData) call(service, "getPrimaryClip", null);
  }

  /** Versions and vendors add parameters after the caller's name, each with a default that suits. */
  private static Object call(IClipboard service, String name, ClipData clip) throws Refusal {
    for (Method method : IClipboard.class.getMethods()) {
      if (method.getName().equals(name)) {
        try {
          return method.invoke(service, arguments(method.getParameterTypes(), clip));
        } catch (InvocationTargetException thrown) {
          throw new Refusal("failed", thrown.getCause().toString());
        } catch (IllegalAccessException denied) {
          throw new Refusal("failed", denied.toString());
        }
      }
    }
    throw new Refusal("failed", "The clipboard service has no " + name);
  }

  private static Object[] arguments(Class<?>[] types, ClipData clip) {
    Object[] arguments = new Object[types.length];
    for (int index = 0; index < types.length; index++) {
      if (types[index] == int.class) {
        arguments[index] = 0;
      } else if (types[index] == boolean.class) {
        arguments[index] = true;
      }
    }
    arguments[0] = clip;
    arguments[clip == null ? 0 : 1] = CALLER;
    return arguments;
  }
}
