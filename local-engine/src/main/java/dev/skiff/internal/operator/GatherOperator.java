package dev.skiff.internal.operator;

import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.RowOperator;
import dev.skiff.internal.run.Run;

/** Stands for a shuffle: it reads all of its input, whatever is read of it, into one partition. */
public record GatherOperator(Operator child) implements RowOperator {
  @Override
  public Flow open(Run run) {
    return Flow.of(run.collect(run.open(child)));
  }
}
