package dev.skiff.internal.plan;

/** How an operator's partitions relate to those that Spark would have. */
enum Layout {
  /** The same rows in the same order, in what Spark's planner knows to be one partition. */
  SINGLE,
  /** The same rows in the same order in each partition. */
  EXACT,
  /** The same rows, in partitions and an order that Spark leaves to its shuffle. */
  SHUFFLED;

  /** Returns the layout once all partitions are brought together. */
  Layout gathered() {
    return this == SHUFFLED ? SHUFFLED : SINGLE;
  }
}
