package dev.skiff.internal.operator.join;

import com.google.common.collect.Iterables;
import dev.skiff.internal.kernel.Inputs;
import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.Run;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Attribute;

/**
 * An inner join of any number of inputs, ordered while it runs: each step joins the two inputs
 * whose result a sample shows to be the smallest. The last step streams, and so does an input that
 * has large files to read, through one step after another.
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
    List<Side> sides = inputs.stream().map(input -> Side.of(run, input)).toList();
    Condition resolved = condition.resolved(run);
    for (Side probe : Iterables.filter(sides, Side::isUnread)) {
      for (Side build : sides) {
        KeyHints.push(run, probe, build, resolved);
        KeyHints.push(run, probe, build, resolved.swapped());
      }
    }
    JoinOrder order = new JoinOrder(run, sides, resolved);
    while (true) {
      JoinOrder.Step step = order.takeNext();
      Matching matching =
          Sizes.favourBuildingLeft(step.left(), step.right())
              ? new Matching(run, step.right(), step.left(), step.condition().swapped())
              : new Matching(run, step.left(), step.right(), step.condition());
      List<Attribute> kept =
          order.isDone() ? output : order.stillNeeded(matching.columns(), output);
      int[] indexes = new Inputs(matching.columns()).indexesOf(kept);
      UnaryOperator<Flow> join =
          rows ->
              matching
                  .inner(rows)
                  .map((batches, partition) -> batches.map(batch -> batch.project(indexes)));
      if (order.isDone()) {
        return join.apply(matching.probe.flow());
      }
      order.putBack(matching.probe.then(run, kept, join, matching.owned));
    }
  }
}
