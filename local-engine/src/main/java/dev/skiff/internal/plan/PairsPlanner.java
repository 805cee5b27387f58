package dev.skiff.internal.plan;

import dev.skiff.internal.operator.Preparation;
import dev.skiff.internal.operator.sort.SortKey;
import dev.skiff.internal.operator.window.PairsOperator;
import dev.skiff.internal.rewrite.pairs.RollingPairs;
import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Sessions;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;

/** Plans the rolling correlation or covariance of all pairs. */
final class PairsPlanner {
  private PairsPlanner() {}

  static Planned plan(LocalPlanner planner, RollingPairs pairs) {
    Planned child = planner.plan(pairs.child());
    // Under a local master, Spark's tasks would run the same kernel on the same cores.
    boolean counted = !Sessions.isLocal(planner.session);
    if (counted) {
      planner.estimate.add(
          child.rows() * (double) pairs.query().pairs() * Estimate.BYTES_PER_MADE_ROW);
    }
    List<Attribute> inputs = pairs.inputs();
    Preparation prepared = new Preparation(child.operator());
    List<SortKey> order = prepared.groupKeys(List.of(inputs.get(0)));
    List<Integer> series =
        inputs.stream()
            .skip(1)
            .map(column -> prepared.index(Expressions.toDouble(column)))
            .toList();
    return new Planned(
        new PairsOperator(
            prepared.operator(), order, series, pairs.query(), counted, Plans.output(pairs)),
        1);
  }
}
