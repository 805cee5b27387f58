package dev.skiff.bench.soak;

import java.util.List;

/**
 * One condition that Skiff must stand. It starts and stops its own Spark, and prints its figures.
 */
@FunctionalInterface
interface Trial {
  /**
   * Returns what went wrong, a line for each.
   *
   * @param size how much to do, in the unit that the trial's entry in {@link Soak} names
   */
  List<String> run(int size) throws Exception;
}
