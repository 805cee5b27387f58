package dev.skiff.internal.cache;

import dev.skiff.internal.column.LongVector;
import dev.skiff.internal.column.Vector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.spark.unsafe.Platform;

/** A page of a {@code BigIntVector}, or of an {@code IntVector} where every value fits one. */
final class LongPage extends ArrowPage {
  private final boolean narrow;
  private final long min;
  private final long max;

  LongPage(FieldVector arrow, LongVector values, int first, int size) {
    super(arrow, values, first, size);
    narrow = arrow instanceof IntVector;
    long low = Long.MAX_VALUE;
    long high = Long.MIN_VALUE;
    for (int i = first; i < first + size; i++) {
      if (!values.isNull(i)) {
        low = Math.min(low, values.values[i]);
        high = Math.max(high, values.values[i]);
      }
    }
    min = low <= high ? low : 0;
    max = low <= high ? high : 0;
  }

  @Override
  public Vector load(int size) {
    long[] values = new long[size];
    if (narrow) {
      long start = data + 4L * first;
      for (int i = 0; i < size; i++) {
        values[i] = Platform.getInt(null, start + 4L * i);
      }
    } else {
      Platform.copyMemory(null, data + 8L * first, values, Platform.LONG_ARRAY_OFFSET, 8L * size);
    }
    return new LongVector(values, nulls(size));
  }

  @Override
  public Vector gather(int[] rows, int size) {
    long[] values = new long[size];
    if (narrow) {
      long start = data + 4L * first;
      for (int i = 0; i < size; i++) {
        values[i] = Platform.getInt(null, start + 4L * rows[i]);
      }
    } else {
      long start = data + 8L * first;
      for (int i = 0; i < size; i++) {
        values[i] = Platform.getLong(null, start + 8L * rows[i]);
      }
    }
    return new LongVector(values, nulls(rows, size));
  }

  @Override
  public long min() {
    return min;
  }

  @Override
  public long max() {
    return max;
  }
}
