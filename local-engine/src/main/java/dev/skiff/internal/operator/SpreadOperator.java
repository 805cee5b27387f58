package dev.skiff.internal.operator;

import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.Run;
import dev.skiff.internal.run.SingleInput;
import dev.skiff.internal.run.Split;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Attribute;

/**
 * Runs a row-by-row step on several threads where Spark's shuffle would have made several
 * partitions and the engine has one. The rows come out in one partition again, in order.
 */
public record SpreadOperator(Operator child, UnaryOperator<Operator> step, List<Attribute> output)
    implements SingleInput {
  @Override
  public Flow open(Run run) {
    Flow input = run.open(child);
    if (input.partitions() != 1) {
      return step.apply(new Opened(input, child.output())).open(run);
    }
    List<Split> stretches = new ArrayList<>();
    for (Flow stretch : input.cut(run.partitionsFor(input.work()))) {
      stretches.add(new Split(stretches.size(), stretch.work(), stretch::inOrder));
    }
    return step.apply(
            new Opened(new Flow(Math.max(1, stretches.size()), stretches), child.output()))
        .open(run)
        .renumber(1, partition -> 0);
  }
}
