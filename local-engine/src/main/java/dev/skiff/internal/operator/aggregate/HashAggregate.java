package dev.skiff.internal.operator.aggregate;

import dev.skiff.internal.analysis.UserCode;
import dev.skiff.internal.column.Batch;
import dev.skiff.internal.run.Batches;
import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.Run;
import dev.skiff.internal.run.SingleInput;
import dev.skiff.internal.run.Split;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;

/**
 * Groups rows in hash tables, one per stretch of the input, and merges those in input order. The
 * output is the keys and then one column per call.
 *
 * @param repeatable whether the child may be read twice, as it may unless it runs the user's code
 */
public record HashAggregate(
    Operator child,
    boolean repeatable,
    List<Attribute> keys,
    List<Call> calls,
    List<Attribute> output)
    implements SingleInput {

  @Override
  public Flow open(Run run) {
    long before = run.mark();
    Batch groups = groups(run).finish();
    // The tables, and all that the operators below have held, are now free.
    run.release(run.mark() - before);
    run.reserve(groups.charge());
    return Flow.of(List.of(groups));
  }

  private Groups groups(Run run) {
    Flow input = run.open(child);
    if (calls.stream().noneMatch(this::followsPartitions)) {
      Groups total = total(run, input, input.cut(run.threadsFor(input.work())));
      // Spark adds each partition in order, and fails if the sum is out of range on the way.
      if (!total.mayOverflow() || input.splits().size() == 1 || !repeatable) {
        return total;
      }
      input = run.open(child);
    }
    int partitions = input.partitions();
    return total(
        run,
        input,
        input.wholePartitions().splits().stream()
            .map(split -> new Flow(partitions, List.of(split)))
            .toList());
  }

  /** Distinct values are added in the order of the whole input, wherever it is cut. */
  private boolean followsPartitions(Call call) {
    return call.distinct().isEmpty()
        && (call.followsPartitions()
            || (!repeatable
                && (call.function() instanceof Sum || call.function() instanceof Average)));
  }

  private Groups total(Run run, Flow input, List<Flow> stretches) {
    boolean userCode = calls.stream().anyMatch(call -> UserCode.isIn(call.function()));
    boolean startEmpty = stretches.isEmpty() || calls.stream().anyMatch(Call::needsFinalMerge);
    List<Groups> partials =
        run.parallel(
            stretches,
            userCode ? Split.HEAVY : input.work(),
            stretch ->
                aggregate(
                    run,
                    stretch,
                    stretches.size() > 1 && (startEmpty || stretch != stretches.get(0))));
    Groups total = startEmpty ? new Groups(run, this, 0, 1, 0, false) : partials.get(0);
    for (int i = startEmpty ? 0 : 1; i < partials.size(); i++) {
      run.checkpoint();
      total.merge(partials.set(i, total));
    }
    // Distinct values were added to the total one by one, and have not yet been through a merge.
    if (stretches.size() > 1
        && calls.stream().anyMatch(call -> call.needsFinalMerge() && !call.distinct().isEmpty())) {
      Groups merged = new Groups(run, this, 0, 1, 0, false);
      merged.merge(total);
      return merged;
    }
    return total;
  }

  private Groups aggregate(Run run, Flow stretch, boolean partial) {
    int partition = stretch.splits().isEmpty() ? 0 : stretch.splits().get(0).partition();
    Groups groups = new Groups(run, this, partition, stretch.partitions(), stretch.work(), partial);
    Batches batches = stretch.inOrder();
    for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
      run.checkpoint();
      groups.add(batch);
    }
    if (partial) {
      groups.seal();
    }
    return groups;
  }
}
