package dev.skiff.internal.kernel;

import dev.skiff.internal.column.StringVector;
import dev.skiff.internal.column.Vector;
import dev.skiff.internal.column.VectorBuilder;
import dev.skiff.internal.rewrite.text.TextOperation;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** A {@link TextFunction} over the bytes of a pool. */
record TextLoop(TextOperation operation, DataType type) implements UnaryLoop {
  /** One batch of longer results is left to the bridge, which watches the memory budget. */
  static final long MOST_BYTES = 16 << 20;

  @Override
  public @Nullable Vector apply(Vector operand, int size) {
    StringVector strings = (StringVector) operand;
    VectorBuilder results = VectorBuilder.of(type, size);
    for (int i = 0; i < size; i++) {
      Object result =
          strings.isNull(i) ? null : operation.apply(strings.pool.get(strings.entries[i]));
      if (result == TextOperation.ASK_SPARK || results.bytes() > MOST_BYTES) {
        return null;
      }
      results.add(result);
    }
    return results.build();
  }
}
