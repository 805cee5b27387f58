package dev.skiff.internal.rewrite.sliding;

/** A growing ring of longs. */
final class LongQueue {
  private long[] values = new long[16];
  private int head;
  private int size;

  int size() {
    return size;
  }

  void add(long value) {
    if (size == values.length) {
      long[] larger = new long[Math.multiplyExact(2, size)];
      System.arraycopy(values, head, larger, 0, size - head);
      System.arraycopy(values, 0, larger, size - head, head);
      values = larger;
      head = 0;
    }
    values[(head + size++) & (values.length - 1)] = value;
  }

  /** Counts from the oldest value. */
  long get(int index) {
    return values[(head + index) & (values.length - 1)];
  }

  /** Counts the larger copy too, which lives beside the array while it grows. */
  long bytes() {
    return 3L * Long.BYTES * size;
  }

  void remove() {
    head = (head + 1) & (values.length - 1);
    size--;
  }
}
