package dev.skiff.internal.hash;

import dev.skiff.internal.column.LongVector;
import org.jspecify.annotations.Nullable;

/**
 * A table of one column: an array indexed by the key while keys are dense, and a hash table after.
 */
final class LongTable implements CodeTable {
  private static final long MAX_SPAN = 1 << 22;

  private final long spanLimit;
  private int size;
  private int nullNumber = -1;

  /** One more than the number of each key, by its distance from {@code base} or by its slot. */
  private int[] numbers = new int[0];

  private long base;

  /** The key in each slot. Empty while keys are dense. */
  private long[] keys = new long[0];

  LongTable(long expectedRows) {
    spanLimit = Math.min(MAX_SPAN, 1024 + 16 * Math.min(expectedRows, MAX_SPAN));
  }

  @Override
  public int[] numbers(LongVector[] columns, int rows, boolean add) {
    LongVector column = columns[0];
    if (column.nulls != null) {
      return withNulls(column.values, column.nulls, rows, add);
    }
    int[] result = new int[rows];
    if (add) {
      makeRoom(column.values, null, rows);
    }
    if (keys.length > 0) {
      hashed(column.values, 0, rows, add, result);
    } else if (add) {
      addDense(column.values, 0, rows, result);
    } else {
      findDense(column.values, 0, rows, result);
    }
    return result;
  }

  private int[] withNulls(long[] values, boolean[] nulls, int rows, boolean add) {
    int[] result = new int[rows];
    if (add) {
      makeRoom(values, nulls, rows);
    }
    for (int i = 0; i < rows; i++) {
      if (nulls[i]) {
        nullNumber = add && nullNumber < 0 ? size++ : nullNumber;
        result[i] = nullNumber;
      } else if (keys.length > 0) {
        hashed(values, i, i + 1, add, result);
      } else if (add) {
        addDense(values, i, i + 1, result);
      } else {
        findDense(values, i, i + 1, result);
      }
    }
    return result;
  }

  private void addDense(long[] values, int from, int to, int[] result) {
    for (int i = from; i < to; i++) {
      int slot = (int) (values[i] - base);
      if (numbers[slot] == 0) {
        numbers[slot] = ++size;
      }
      result[i] = numbers[slot] - 1;
    }
  }

  private void findDense(long[] values, int from, int to, int[] result) {
    for (int i = from; i < to; i++) {
      long slot = values[i] - base;
      result[i] = slot >= 0 && slot < numbers.length ? numbers[(int) slot] - 1 : -1;
    }
  }

  private void hashed(long[] values, int from, int to, boolean add, int[] result) {
    for (int i = from; i < to; i++) {
      int slot = slot(values[i]);
      int number = numbers[slot];
      if (number == 0 && add) {
        number = ++size;
        keys[slot] = values[i];
        numbers[slot] = number;
        if (2 * size > keys.length) {
          rehash();
        }
      }
      result[i] = number - 1;
    }
  }

  private int slot(long key) {
    int mask = keys.length - 1;
    int slot = (int) TupleTable.mix(key) & mask;
    while (numbers[slot] != 0 && keys[slot] != key) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  /** Widens the array to cover these keys, or gives it up for a hash table. */
  private void makeRoom(long[] values, boolean @Nullable [] nulls, int rows) {
    if (keys.length > 0) {
      return;
    }
    long low = numbers.length == 0 ? Long.MAX_VALUE : base;
    long high = numbers.length == 0 ? Long.MIN_VALUE : base + numbers.length - 1;
    for (int i = 0; i < rows; i++) {
      if ((values[i] < low || values[i] > high) && (nulls == null || !nulls[i])) {
        low = Math.min(low, values[i]);
        high = Math.max(high, values[i]);
      }
    }
    if (low > high) {
      return;
    }
    if (low < Long.MIN_VALUE / 4 || high > Long.MAX_VALUE / 4 || high - low >= spanLimit) {
      rehash();
    } else if (high - low >= numbers.length) {
      // Doubling, toward the side that grew, keeps sorted keys from copying the array for each
      // batch.
      int[] wider =
          new int[(int) Math.max(high - low + 1, Math.min(spanLimit, 2L * numbers.length))];
      long newBase = numbers.length > 0 && low < base ? high + 1 - wider.length : low;
      System.arraycopy(
          numbers, 0, wider, numbers.length == 0 ? 0 : (int) (base - newBase), numbers.length);
      numbers = wider;
      base = newBase;
    }
  }

  private void rehash() {
    long[] oldKeys = keys;
    int[] oldNumbers = numbers;
    keys = new long[Math.max(64, 4 * Integer.highestOneBit(size))];
    numbers = new int[keys.length];
    for (int i = 0; i < oldNumbers.length; i++) {
      if (oldNumbers[i] != 0) {
        long key = oldKeys.length == 0 ? base + i : oldKeys[i];
        int slot = slot(key);
        keys[slot] = key;
        numbers[slot] = oldNumbers[i];
      }
    }
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public long bytes() {
    return 4L * numbers.length + 8L * keys.length;
  }
}
