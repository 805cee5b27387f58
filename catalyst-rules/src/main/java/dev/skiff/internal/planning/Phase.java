package dev.skiff.internal.planning;

/** What a loop of rules is run for. */
enum Phase {
  ANALYZER,
  /** The analysis of a view, a subquery or a function's body, within that of a query. */
  INNER_ANALYZER,
  OPTIMIZER
}
