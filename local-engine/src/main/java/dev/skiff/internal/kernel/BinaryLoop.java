package dev.skiff.internal.kernel;

import dev.skiff.internal.column.Vector;
import org.jspecify.annotations.Nullable;

/** The common case of an operator on two vectors. */
@FunctionalInterface
interface BinaryLoop {
  /**
   * Returns null to leave the batch to Spark, as when a value overflows or is boxed.
   *
   * @param nulls the rows at which either operand is null
   */
  @Nullable Vector apply(Vector left, Vector right, boolean @Nullable [] nulls, int size);
}
