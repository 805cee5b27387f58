package dev.skiff.internal.operator.join;

import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.RowOperator;
import dev.skiff.internal.run.Run;

/**
 * Marks the input of a join of two that must be read only as far as needed, because it calls the
 * user's code under a LIMIT.
 */
public record Streamed(Operator child) implements RowOperator {

  @Override
  public Flow open(Run run) {
    return run.open(child);
  }
}
