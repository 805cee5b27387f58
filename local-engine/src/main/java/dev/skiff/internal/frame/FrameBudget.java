package dev.skiff.internal.frame;

import dev.skiff.internal.run.Memory;
import dev.skiff.internal.spark.state.ApplicationScope;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The memory that a frame's columns draw on, which they share with the cache and the queries.
 *
 * @param limit on all of those together
 */
record FrameBudget(Memory memory, Totals totals, long limit) {
  /**
   * What all of an application's frames hold.
   *
   * @param abandoned the bytes of closed columns that only the collector may free
   */
  record Totals(AtomicLong held, AtomicLong abandoned) {}

  static FrameBudget of(ApplicationScope application, long limit) {
    return new FrameBudget(
        Memory.of(application),
        application.part(Totals.class, () -> new Totals(new AtomicLong(), new AtomicLong())),
        limit);
  }
}
