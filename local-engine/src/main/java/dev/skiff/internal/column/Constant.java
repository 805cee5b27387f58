package dev.skiff.internal.column;

import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** A column that has the same value in every row. */
public final class Constant implements Column {
  private final Vector value;

  public Constant(DataType type, @Nullable Object value) {
    this.value = VectorBuilder.repeat(type, value, 1);
  }

  @Override
  public Vector load(int size) {
    return value.gather(new int[size], size);
  }

  @Override
  public Vector gather(int[] rows, int size) {
    return load(size);
  }

  @Override
  public boolean mayHaveNulls() {
    return value.mayHaveNulls();
  }
}
