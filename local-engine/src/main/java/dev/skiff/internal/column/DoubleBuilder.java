package dev.skiff.internal.column;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

final class DoubleBuilder extends VectorBuilder {
  private double[] values;

  DoubleBuilder(int capacity) {
    super(capacity);
    values = new double[capacity];
  }

  @Override
  boolean set(Object value) {
    values[size] = ((Number) value).doubleValue();
    return true;
  }

  @Override
  void copy(Vector vector, int count) {
    System.arraycopy(((DoubleVector) vector).values, 0, values, size, count);
  }

  @Override
  void resize() {
    values = Arrays.copyOf(values, capacity);
  }

  @Override
  Vector build(boolean @Nullable [] nulls) {
    return new DoubleVector(values, nulls);
  }
}
