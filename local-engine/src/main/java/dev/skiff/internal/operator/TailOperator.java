package dev.skiff.internal.operator;

import com.google.common.collect.Lists;
import dev.skiff.internal.column.Batch;
import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.RowOperator;
import dev.skiff.internal.run.Run;
import dev.skiff.internal.run.Split;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Keeps the last rows, reading partitions from the end as Spark does. */
public record TailOperator(Operator child, int count) implements RowOperator {

  @Override
  public Flow open(Run run) {
    List<Split> partitions = run.open(child).wholePartitions().splits();
    Deque<Batch> kept = new ArrayDeque<>();
    int missing = count;
    for (int i = partitions.size() - 1; i >= 0 && missing > 0; i--) {
      for (Batch batch : Lists.reverse(run.keep(partitions.get(i).open()))) {
        int taken = Math.min(missing, batch.size);
        kept.push(batch.slice(batch.size - taken, taken));
        missing -= taken;
      }
    }
    return Flow.of(List.copyOf(kept));
  }
}
