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
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;

/**
 * Groups rows in hash tables, one per stretch of the input, and merges those in input order. The
 * output is the keys and then one column per call.
 *
 * @param inputRows an estimate, which steers only speed and memory
 * @param repeatable whether the child may be read twice, as it may unless it runs the user's code
 */
public record HashAggregate(
    Operator child,
    double inputRows,
    boolean repeatable,
    List<Attribute> keys,
    List<Call> calls,
    List<Attribute> output)
    implements Operator {
  /** Keeping more rows than this would take the memory that their distinct values need. */
  private static final int MOST_ROWS_READ_AHEAD = 8 << 20;

  @Override
  public Flow open(Run run) {
    Flow input = child.open(run);
    if (calls.stream().anyMatch(call -> !call.distinct().isEmpty())) {
      // Values must be distinct across the whole input, so only what lies below runs in parallel.
      boolean readAhead =
          input.splits().size() > 1
              && run.threadsFor(input.work()) > 1
              && inputRows <= MOST_ROWS_READ_AHEAD;
      return finish(total(run, input, List.of(readAhead ? Flow.of(run.collect(input)) : input)));
    }
    if (calls.stream()
        .noneMatch(
            call ->
                call.followsPartitions()
                    || (!repeatable
                        && (call.function() instanceof Sum
                            || call.function() instanceof Average)))) {
      Groups total = total(run, input, input.cut(run.threadsFor(input.work())));
      // Spark adds each partition in order, and fails if the sum is out of range on the way.
      if (!total.mayOverflow() || input.splits().size() == 1 || !repeatable) {
        return finish(total);
      }
      input = child.open(run);
    }
    int partitions = input.partitions();
    return finish(
        total(
            run,
            input,
            input.wholePartitions().splits().stream()
                .map(split -> new Flow(partitions, List.of(split)))
                .toList()));
  }

  private static Flow finish(Groups total) {
    return Flow.of(List.of(total.finish()));
  }

  private Groups total(Run run, Flow input, List<Flow> stretches) {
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
    return total;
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
