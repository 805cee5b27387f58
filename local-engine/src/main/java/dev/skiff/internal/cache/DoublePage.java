package dev.skiff.internal.cache;

import dev.skiff.internal.column.DoubleVector;
import dev.skiff.internal.column.Vector;
import org.apache.arrow.vector.FieldVector;
import org.apache.spark.unsafe.Platform;

/** A page of a {@code Float8Vector}. */
final class DoublePage extends ArrowPage {
  DoublePage(FieldVector arrow, Vector values, int first, int size) {
    super(arrow, values, first, size);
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
