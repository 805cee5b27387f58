package dev.skiff.internal.operator.join;

import dev.skiff.internal.kernel.Inputs;
import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.Run;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;

/**
 * An inner join of any number of inputs, ordered while it runs: each step joins the two inputs
 * whose result a sample shows to be the smallest. The last step streams.
 *
 * <p>With more than two inputs, no part of the condition may be able to fail, since the order
 * decides which rows it sees.
 *
 * @param condition each key reads the columns of some inputs only, which may be any
 */
public record InnerJoin(List<Operator> inputs, Condition condition, List<Attribute> output)
    implements Operator {
  @Override
  public Flow open(Run run) {
    JoinOrder order =
        new JoinOrder(
            run,
            inputs.stream().map(input -> Side.of(run, input)).toList(),
            condition.resolved(run));
    while (true) {
      JoinOrder.Step step = order.takeNext();
      Matching matching =
          Sizes.favourBuildingLeft(step.left(), step.right())
              ? new Matching(run, step.right(), step.left(), step.condition().swapped())
              : new Matching(run, step.left(), step.right(), step.condition());
      List<Attribute> kept =
          order.isDone() ? output : order.stillNeeded(matching.columns(), output);
      int[] indexes = new Inputs(matching.columns()).indexesOf(kept);
      Flow joined =
          matching
              .inner()
              .map((batches, partition) -> batches.map(batch -> batch.project(indexes)));
      if (order.isDone()) {
        return joined;
      }
      order.putBack(Side.of(run, kept, joined));
    }
  }
}
