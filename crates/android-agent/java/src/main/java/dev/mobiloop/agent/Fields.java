package dev.mobiloop.agent;

import android.os.Bundle;
import android.view.accessibility.AccessibilityNodeInfo;
import org.json.JSONException;
import org.json.JSONObject;

/** Text for the focused field, in any script: it goes past the keyboard. */
final class Fields {
  /** Android cuts a node's text at this length, so splicing would lose the rest. */
  private static final int LONGEST_WHOLE_TEXT = 99_999;

  private final Trees trees;

  Fields(Trees trees) {
    this.trees = trees;
  }

  /** Refuses if the focus has left the {@code expected} field: the text may be a password. */
  void replace(String text, JSONObject expected) throws JSONException, Refusal {
    AccessibilityNodeInfo field = focused();
    if (!Trees.text(field.getClassName()).equals(expected.getString("class"))
        || !Trees.text(field.getViewIdResourceName()).equals(expected.getString("id"))
        || field.isPassword() != expected.getBoolean("password")) {
      throw new Refusal("focus_moved", "Another field has the focus");
    }
    set(field, text);
  }

  /** Puts the text in place of the selection, and the caret after it. */
  void insert(String text) throws Refusal {
    AccessibilityNodeInfo field = focused();
    String old = field.isShowingHintText() ? "" : Trees.text(field.getText());
    if (field.isPassword() && !old.isEmpty() || old.length() >= LONGEST_WHOLE_TEXT) {
      throw new Refusal("needs_keys", "What the field holds cannot be read, so it cannot be added to");
    }
    int anchor = clamp(field.getTextSelectionStart(), old);
    int caret = clamp(field.getTextSelectionEnd(), old);
    String before = old.substring(0, Math.min(anchor, caret)) + text;
    String after = old.substring(Math.max(anchor, caret));
    set(field, before + after);
    if (!after.isEmpty()) {
      Bundle selection = new Bundle();
      selection.putInt(AccessibilityNodeInfo.ACTION_ARGUMENT_SELECTION_START_INT, before.length());
      selection.putInt(AccessibilityNodeInfo.ACTION_ARGUMENT_SELECTION_END_INT, before.length());
      field.performAction(AccessibilityNodeInfo.ACTION_SET_SELECTION, selection);
    }
  }

  private AccessibilityNodeInfo focused() throws Refusal {
    AccessibilityNodeInfo field = trees.focusedField();
    if (field == null) {
      throw new Refusal("no_field", "No text field has the focus");
    }
    return field;
  }

  private static void set(AccessibilityNodeInfo field, String text) throws Refusal {
    if (!field.getActionList().contains(AccessibilityNodeInfo.AccessibilityAction.ACTION_SET_TEXT)) {
      throw new Refusal("needs_keys", "The field takes text only from a keyboard");
    }
    Bundle arguments = new Bundle();
    arguments.putCharSequence(AccessibilityNodeInfo.ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE, text);
    // False also stands for an app that answered too late, and may yet take the text.
    if (!field.performAction(AccessibilityNodeInfo.ACTION_SET_TEXT, arguments)) {
      throw new Refusal("text_rejected", "The field did not confirm the text");
    }
  }

  /** A field with no caret takes text at its end. */
  private static int clamp(int offset, String text) {
    return offset < 0 ? text.length() : Math.min(offset, text.length());
  }
}
