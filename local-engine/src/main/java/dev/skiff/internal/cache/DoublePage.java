package dev.skiff.internal.cache;

import dev.skiff.internal.column.DoubleVector;
import dev.skiff.internal.column.Vector;
import org.apache.arrow.vector.FieldVector;
import org.apache.spark.unsafe.Platform;

/** A page of a {@code Float8Vector}. */
final class DoublePage extends ArrowPage {
  private final long min;
  private final long max;

  DoublePage(FieldVector arrow, Vector values, int first, int size) {
    super(arrow, values, first, size);
    double[] doubles = ((DoubleVector) values).values;
    long low = Long.MAX_VALUE;
    long high = Long.MIN_VALUE;
    for (int i = first; i < first + size; i++) {
      if (!values.isNull(i)) {
        long ordinal = DoubleVector.ordinal(doubles[i]);
        low = Math.min(low, ordinal);
        high = Math.max(high, ordinal);
      }
    }
    min = low <= high ? low : 0;
    max = low <= high ? high : 0;
  }

  @Override
  public long min() {
    return min;
  }

  @Override
  public long max() {
    return max;
  }

  @Override
  public Vector load(int size) {
    double[] values = new double[size];
    Platform.copyMemory(null, data + 8L * first, values, Platform.DOUBLE_ARRAY_OFFSET, 8L * size);
    return new DoubleVector(values, nulls(size));
  }

  @Override
  public Vector gather(int[] rows, int size) {
    double[] values = new double[size];
    long start = data + 8L * first;
    for (int i = 0; i < size; i++) {
      values[i] = Platform.getDouble(null, start + 8L * rows[i]);
    }
    return new DoubleVector(values, nulls(rows, size));
  }
}
