package dev.skiff.internal.cache;

import dev.skiff.internal.column.DoubleVector;
import dev.skiff.internal.column.LongVector;
import dev.skiff.internal.column.StringVector;
import dev.skiff.internal.column.Vector;

/**
 * What a lookup is after, as inclusive ranges of index keys. Other values may share a key with the
 * wanted ones, so the filter itself must still run.
 */
public record KeyRanges(Keying keying, long[] lows, long[] highs) {
  /** How values become index keys. */
  public enum Keying {
    /** Keys never fall as values rise. A string's is its first eight bytes. */
    ORDERED,
    /** For strings that are tested for equality, since many share their first bytes. */
    HASHED;

    public long key(Vector values, int row) {
      if (values instanceof StringVector strings) {
        int entry = strings.entries[row];
        return this == HASHED ? strings.pool.get(entry).hashCode() : strings.pool.prefix(entry);
      }
      return values instanceof LongVector longs
          ? longs.values[row]
          : DoubleVector.ordinal(((DoubleVector) values).values[row]);
    }
  }

  boolean contains(long key) {
    for (int i = 0; i < lows.length; i++) {
      if (lows[i] <= key && key <= highs[i]) {
        return true;
      }
    }
    return false;
  }
}
