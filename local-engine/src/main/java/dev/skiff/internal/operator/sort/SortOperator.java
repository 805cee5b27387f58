package dev.skiff.internal.operator.sort;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.RowOperator;
import dev.skiff.internal.run.Run;
import java.util.List;

/** Sorts all rows into one partition, or the rows of each partition on their own. */
public record SortOperator(Operator child, List<SortKey> keys, boolean global)
    implements RowOperator {

  @Override
  public Flow open(Run run) {
    Flow input = run.open(child);
    if (global && keys.isEmpty()) {
      return Flow.of(run.collect(input));
    } else if (global) {
      return Flow.of(
          Ranges.map(run, run.collect(input), types(), keys.get(0), rows -> sorted(run, rows)));
    }
    return Flow.ofPartitions(
        run.parallel(
            input.wholePartitions().splits(),
            input.work(),
            partition -> List.of(sorted(run, run.concat(run.keep(partition.open()), types())))));
  }

  private Batch sorted(Run run, Batch all) {
    return all.select(new RowOrder(run, all, keys).first(all.size));
  }
}
