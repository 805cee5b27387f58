package dev.skiff.internal.sort;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.Run;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;

/** Sorts all rows into one partition, or the rows of each partition on their own. */
public record SortOperator(Operator child, List<SortKey> keys, boolean global) implements Operator {
  @Override
  public List<Attribute> output() {
    return child.output();
  }

  @Override
  public Flow open(Run run) {
    Flow input = child.open(run);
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
