package dev.skiff.internal.rewrite.sliding;

import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Spark's own aggregate function, for a frame on which it may overflow or fail. */
@FunctionalInterface
public interface StockAggregate {
  /** Aggregates rows, given the arguments of each in Catalyst's form. */
  @Nullable Object evaluate(int rows, IntFunction<Object[]> arguments);
}
