package dev.skiff.internal.rewrite.pairs;

/**
 * Consecutive rows, no more of them than the window has. So all their windows hold the first, the
 * anchor, and each is some rows before the anchor plus some rows from it on.
 *
 * @param window no larger than the rows that there are
 */
record Stretch(int anchor, int length, int window) {
  /** Returns the first row of the window that ends {@code step} rows after the anchor. */
  int start(int step) {
    return Math.max(0, anchor + step - window + 1);
  }

  int end() {
    return anchor + length;
  }
}
