package dev.mobiloop.agent;

import android.view.accessibility.AccessibilityNodeInfo;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Set;

/** One window's nodes in document order, without recursion. */
final class Walk {
  private static final int MAX_NODES = 50_000;

  private final ArrayDeque<Parent> path = new ArrayDeque<>();
  /** A faulty node provider can name a node as its own descendant. */
  private final Set<AccessibilityNodeInfo> ancestors = new HashSet<>();
  private AccessibilityNodeInfo root;
  private int count;
  private boolean hasGaps;

  private static final class Parent {
    final AccessibilityNodeInfo node;
    int nextChild;

    Parent(AccessibilityNodeInfo node) {
      this.node = node;
    }
  }

  Walk(AccessibilityNodeInfo root) {
    this.root = root;
  }

  /** The next node, or null at the end. */
  AccessibilityNodeInfo next() throws Refusal {
    AccessibilityNodeInfo node = root;
    root = null;
    while (node == null && !path.isEmpty()) {
      Parent parent = path.peek();
      if (parent.nextChild < parent.node.getChildCount()) {
        AccessibilityNodeInfo child = Compat.child(parent.node, parent.nextChild++);
        hasGaps |= child == null;
        node = ancestors.contains(child) ? null : child;
      } else {
        ancestors.remove(path.pop().node);
      }
    }
    if (node == null) {
      return null;
    }
    if (++count > MAX_NODES) {
      throw new Refusal("too_large", "A window has more than " + MAX_NODES + " nodes");
    }
    path.push(new Parent(node));
    ancestors.add(node);
    return node;
  }

  /** Of the last node; the root's is 0. */
  int depth() {
    return path.size() - 1;
  }

  /** Whether a node's child could not be had. */
  boolean hasGaps() {
    return hasGaps;
  }
}
