package dev.skiff.internal.column;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

class LongBuilder extends VectorBuilder {
  long[] values;

  LongBuilder(int capacity) {
    super(capacity);
    values = new long[capacity];
  }

  @Override
  boolean set(Object value) {
    values[size] = value instanceof Boolean flag ? (flag ? 1 : 0) : ((Number) value).longValue();
    return true;
  }

  @Override
  void copy(Vector vector, int count) {
    System.arraycopy(((LongVector) vector).values, 0, values, size, count);
  }

  @Override
  void resize() {
    values = Arrays.copyOf(values, capacity);
  }

  @Override
  Vector build(boolean @Nullable [] nulls) {
    return new LongVector(values, nulls);
  }
}
