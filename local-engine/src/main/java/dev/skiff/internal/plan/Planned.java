package dev.skiff.internal.plan;

import dev.skiff.internal.run.Operator;

/**
 * An operator, with what the planner knows of its output.
 *
 * @param rows about how many rows it has at least. After a filter or a grouping that is one.
 */
record Planned(Operator operator, double rows) {
  Planned with(Operator replacement) {
    return new Planned(replacement, rows);
  }
}
