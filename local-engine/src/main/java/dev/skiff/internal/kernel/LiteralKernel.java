package dev.skiff.internal.kernel;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.Vector;
import dev.skiff.internal.column.VectorBuilder;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.jspecify.annotations.Nullable;

/** Repeats a value. One vector serves every batch that it is long enough for. */
final class LiteralKernel implements Kernel {
  private final Literal literal;
  private @Nullable Vector repeated;
  private int size;

  LiteralKernel(Literal literal) {
    this.literal = literal;
  }

  @Override
  public Vector evaluate(Batch batch) {
    if (repeated == null || size < batch.size) {
      size = batch.size;
      repeated = VectorBuilder.repeat(literal.dataType(), literal.value(), size);
    }
    return repeated;
  }
}
