package dev.skiff.internal.operator;

import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.RowOperator;
import dev.skiff.internal.run.Run;

/** Merges neighbouring partitions until there are at most {@code count}. */
public record CoalesceOperator(Operator child, int count) implements RowOperator {

  @Override
  public Flow open(Run run) {
    Flow input = run.open(child);
    int merged = count == 1 ? 1 : Math.min(count, input.partitions());
    return input.renumber(
        merged, partition -> (int) (((partition + 1L) * merged - 1) / input.partitions()));
  }
}
