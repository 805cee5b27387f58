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
    if (global) {
      return Flow.of(List.of(sorted(run, run.collect(input))));
    }
    return Flow.ofPartitions(
        run.parallel(
            input.wholePartitions().splits(),
            input.work(),
            partition -> List.of(sorted(run, run.keep(partition.open())))));
  }

  private Batch sorted(Run run, List<Batch> batches) {
    Batch all = run.concat(batches, types());
    return all.select(new RowOrder(run, all, keys).first(all.size));
  }
}
