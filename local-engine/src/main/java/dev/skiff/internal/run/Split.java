package dev.skiff.internal.run;

import dev.skiff.internal.column.Batch;
import java.util.function.Supplier;

/**
 * A morsel: consecutive rows of one partition, which one thread reads once.
 *
 * @param partition the index that Spark's partition would have
 * @param work about how many cached rows would take as long, which decides on threads
 */
public record Split(int partition, long work, Supplier<Batches> batches) {
  /** The most rows in a split that is cut from data in memory. */
  public static final int ROWS = 8 * Batch.ROWS;

  /**
   * The work of a split that deserves a thread whatever its size, such as one that runs user code.
   */
  public static final long HEAVY = 2L * ROWS;

  public Batches open() {
    return batches.get();
  }
}
