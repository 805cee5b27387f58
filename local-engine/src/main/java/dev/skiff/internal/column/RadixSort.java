package dev.skiff.internal.column;

import com.google.common.primitives.Ints;
import java.util.Comparator;

/** A stable sort of row numbers by longs, which looks only at the bits in which those differ. */
public final class RadixSort {
  private static final int DIGIT_BITS = 11;
  private static final int INSERTION_ROWS = 48;

  private RadixSort() {}

  public static int[] identity(int size) {
    int[] rows = new int[size];
    for (int i = 0; i < size; i++) {
      rows[i] = i;
    }
    return rows;
  }

  /** Returns the rows ordered by their keys. The array that is passed is used up. */
  public static int[] sort(int[] order, long[] keyOfRow) {
    int size = order.length;
    long[] keys = new long[size];
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    boolean sorted = true;
    for (int i = 0; i < size; i++) {
      keys[i] = keyOfRow[order[i]];
      sorted &= keys[i] >= max;
      min = Math.min(min, keys[i]);
      max = Math.max(max, keys[i]);
    }
    if (sorted) {
      return order;
    }
    if (size <= INSERTION_ROWS) {
      return insertionSort(order, keys);
    }
    int[] rows = order;
    int[] spareRows = new int[size];
    long[] spareKeys = new long[size];
    int bits = Long.SIZE - Long.numberOfLeadingZeros(max - min);
    for (int shift = 0; shift < bits; shift += DIGIT_BITS) {
      distribute(keys, rows, spareKeys, spareRows, min, shift);
      long[] usedKeys = keys;
      keys = spareKeys;
      spareKeys = usedKeys;
      int[] usedRows = rows;
      rows = spareRows;
      spareRows = usedRows;
    }
    return rows;
  }

  private static void distribute(
      long[] keys, int[] rows, long[] toKeys, int[] toRows, long min, int shift) {
    int mask = (1 << DIGIT_BITS) - 1;
    int[] starts = new int[mask + 2];
    for (long key : keys) {
      starts[((int) (key - min >>> shift) & mask) + 1]++;
    }
    for (int digit = 0; digit < mask; digit++) {
      starts[digit + 1] += starts[digit];
    }
    for (int i = 0; i < keys.length; i++) {
      int to = starts[(int) (keys[i] - min >>> shift) & mask]++;
      toKeys[to] = keys[i];
      toRows[to] = rows[i];
    }
  }

  private static int[] insertionSort(int[] rows, long[] keys) {
    for (int i = 1; i < rows.length; i++) {
      long key = keys[i];
      int row = rows[i];
      int to = i;
      for (; to > 0 && keys[to - 1] > key; to--) {
        keys[to] = keys[to - 1];
        rows[to] = rows[to - 1];
      }
      keys[to] = key;
      rows[to] = row;
    }
    return rows;
  }

  /** Returns each item's dense rank: by its hint, and among equal hints by the comparison. */
  public static long[] ranks(long[] hints, Comparator<Integer> comparison) {
    int[] order = sort(identity(hints.length), hints);
    long[] ranks = new long[hints.length];
    long rank = 0;
    for (int from = 0, to = 1; from < order.length; from = to++) {
      while (to < order.length && hints[order[to]] == hints[order[from]]) {
        to++;
      }
      if (to - from > 1) {
        Ints.asList(order).subList(from, to).sort(comparison);
      }
      for (int i = from; i < to; i++) {
        rank += i == from || comparison.compare(order[i - 1], order[i]) != 0 ? 1 : 0;
        ranks[order[i]] = rank;
      }
    }
    return ranks;
  }
}
