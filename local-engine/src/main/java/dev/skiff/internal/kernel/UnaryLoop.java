package dev.skiff.internal.kernel;

import dev.skiff.internal.column.LongVector;
import dev.skiff.internal.column.Vector;
import org.jspecify.annotations.Nullable;

/** The common case of a function of one vector, which is null where its argument is. */
@FunctionalInterface
interface UnaryLoop {
  /** Returns null to leave the batch to Spark, as when a value overflows or is boxed. */
  @Nullable Vector apply(Vector operand, int size);

  /** A loop over longs, which gives null to leave the batch to Spark. */
  @FunctionalInterface
  interface OverLongs {
    long @Nullable [] apply(long[] values, int size);
  }

  static UnaryLoop overLongs(OverLongs loop) {
    return (operand, size) ->
        operand instanceof LongVector longs
            ? LongLoops.vector(loop.apply(longs.values, size), longs.nulls)
            : null;
  }
}
