package dev.skiff.internal.operator.aggregate;

import dev.skiff.internal.analysis.UserCode;
import dev.skiff.internal.column.Batch;
import dev.skiff.internal.run.Batches;
import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.Run;
import dev.skiff.internal.run.Split;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;

/**
 * Groups rows in hash tables, one per stretch of the input, and merges those in input order. The
 * output is the keys and then one column per call.
 *
 * @param inputRows an estimate, which steers only speed and memory
 */
public record HashAggregate(
    Operator child,
    double inputRows,
    List<Attribute> keys,
    List<Call> calls,
    List<Attribute> output)
    implements Operator {
  /** Keeping more rows than this would take the memory that their distinct values need. */
  private static final int MOST_ROWS_READ_AHEAD = 8 << 20;

  @Override
  public Flow open(Run run) {
    Flow input = child.open(run);
    List<Flow> stretches;
    if (calls.stream().anyMatch(call -> !call.distinct().isEmpty())) {
      // Values must be distinct across the whole input, so only what lies below runs in parallel.
      boolean readAhead =
          input.splits().size() > 1
              && run.threadsFor(input.work()) > 1
              && inputRows <= MOST_ROWS_READ_AHEAD;
      stretches = List.of(readAhead ? Flow.of(run.collect(input)) : input);
    } else if (calls.stream().anyMatch(Call::followsPartitions)) {
      stretches =
          input.wholePartitions().splits().stream()
              .map(split -> new Flow(input.partitions(), List.of(split)))
              .toList();
    } else {
      stretches = input.cut(run.threadsFor(input.work()));
    }
    boolean userCode = calls.stream().anyMatch(call -> UserCode.isIn(call.function()));
    List<Groups> partials =
        run.parallel(
            stretches, userCode ? Split.HEAVY : input.work(), stretch -> aggregate(run, stretch));

    boolean startEmpty = partials.isEmpty() || calls.stream().anyMatch(Call::needsFinalMerge);
    Groups total = startEmpty ? new Groups(run, this, 0, 1, 0) : partials.get(0);
    for (Groups partial : partials.subList(startEmpty ? 0 : 1, partials.size())) {
      run.checkpoint();
      total.merge(partial);
    }
    return Flow.of(List.of(total.finish()));
  }

  private Groups aggregate(Run run, Flow stretch) {
    int partition = stretch.splits().isEmpty() ? 0 : stretch.splits().get(0).partition();
    Groups groups = new Groups(run, this, partition, stretch.partitions(), stretch.work());
    Batches batches = stretch.inOrder();
    for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
      run.checkpoint();
      groups.add(batch);
    }
    return groups;
  }
}
