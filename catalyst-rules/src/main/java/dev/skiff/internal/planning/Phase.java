package dev.skiff.internal.planning;

/** What a loop of rules is run for. */
enum Phase {
  ANALYZER,
  /** An analysis that Spark's code starts, such as that of a view, a subquery or a command. */
  INNER_ANALYZER,
  OPTIMIZER
}
