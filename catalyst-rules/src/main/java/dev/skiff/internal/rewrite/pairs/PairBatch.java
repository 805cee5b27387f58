package dev.skiff.internal.rewrite.pairs;

import java.util.Arrays;
import java.util.BitSet;

/** Some results, in arrays that the reader may keep. */
public final class PairBatch {
  /** The most results in a batch. */
  static final int CAPACITY = 4096;

  public final int[] rows;
  public final int[] lefts;
  public final int[] rights;

  /** NaN stands for null. */
  public final double[] values;

  private int size;

  PairBatch(int capacity) {
    rows = new int[capacity];
    lefts = new int[capacity];
    rights = new int[capacity];
    values = new double[capacity];
  }

  public int size() {
    return size;
  }

  int room() {
    return rows.length - size;
  }

  /** Adds the wanted results of one row and one place in the left block. */
  void add(int row, int left, double[] results, PairScope scope) {
    BitSet partners = scope.partners().get(left);
    ValueRange range = scope.values();
    int firstRight = scope.tile().rightFrom();
    int end = size;
    for (int from = partners.nextSetBit(0), to; from >= 0; from = partners.nextSetBit(to)) {
      to = partners.nextClearBit(from);
      for (int i = from; i < to; i++) {
        if (range.contains(results[i])) {
          rights[end] = firstRight + i;
          values[end++] = results[i];
        }
      }
    }
    Arrays.fill(rows, size, end, row);
    Arrays.fill(lefts, size, end, scope.tile().leftFrom() + left);
    size = end;
  }
}
