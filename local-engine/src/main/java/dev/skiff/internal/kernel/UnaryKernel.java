package dev.skiff.internal.kernel;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.Vector;
import java.util.function.Supplier;

/** Applies a loop to an operand, and Spark's own code to a batch that the loop declines. */
record UnaryKernel(Kernel operand, UnaryLoop loop, Supplier<Kernel> spark) implements Kernel {
  @Override
  public Vector evaluate(Batch batch) {
    Vector values = operand.evaluate(batch);
    Vector result = loop.apply(values, batch.size);
    return result != null ? result : spark.get().evaluate(Batch.of(batch.size, values));
  }
}
