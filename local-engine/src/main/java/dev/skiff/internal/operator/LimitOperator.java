package dev.skiff.internal.operator;

import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.RowOperator;
import dev.skiff.internal.run.Run;

/**
 * Skips {@code offset} rows and keeps {@code count}, of all the input or of each partition. It
 * reads no further than it must.
 */
public record LimitOperator(Operator child, long offset, long count, boolean global)
    implements RowOperator {

  @Override
  public Flow open(Run run) {
    Flow input = run.open(child);
    return (global ? input.renumber(1, partition -> 0) : input)
        .wholePartitions()
        .map((batches, partition) -> batches.limit(offset, count));
  }
}
