package dev.skiff.internal.rewrite.sliding;

/** A growing ring of longs, or of doubles by their bits. */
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

  void addDouble(double value) {
    add(Double.doubleToRawLongBits(value));
  }

  /** Counts from the oldest value. */
  long get(int index) {
    return values[(head + index) & (values.length - 1)];
  }

  double getDouble(int index) {
    return Double.longBitsToDouble(get(index));
  }

  void remove() {
    head = (head + 1) & (values.length - 1);
    size--;
  }
}
