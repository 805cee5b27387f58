package dev.skiff.internal.operator.sort;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.run.Batches;
import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.RowOperator;
import dev.skiff.internal.run.Run;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives the first {@code limit} rows in order, sorting only those that were ever in the running.
 */
public record TopN(Operator child, List<SortKey> keys, int limit) implements RowOperator {

  @Override
  public Flow open(Run run) {
    Flow input = run.open(child);
    List<Batch> candidates = new ArrayList<>();
    run.parallel(
            input.cut(run.threadsFor(input.work())),
            input.work(),
            stretch -> candidates(run, stretch))
        .forEach(candidates::addAll);
    return Flow.of(List.of(best(run, run.concat(candidates, types()))));
  }

  private List<Batch> candidates(Run run, Flow stretch) {
    Batches batches = stretch.inOrder();
    if (RankFilter.helps(keys.get(0), limit, false)) {
      batches = batches.map(new RankFilter(run, List.of(), keys.get(0), limit, false, 0)::offer);
    }
    // Many ties on the first key get past the filter, but no batch can supply more than the limit.
    return run.keep(batches.map(batch -> batch.size > 2L * limit ? best(run, batch) : batch));
  }

  private Batch best(Run run, Batch batch) {
    return batch.select(new RowOrder(run, batch, keys).first(limit));
  }
}
