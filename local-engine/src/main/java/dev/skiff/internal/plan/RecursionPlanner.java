package dev.skiff.internal.plan;

import dev.skiff.internal.operator.RecursionOperator;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.version.Shim;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.UnionLoop;

/** Plans a recursive CTE. */
final class RecursionPlanner {
  private RecursionPlanner() {}

  static Planned plan(LocalPlanner planner, UnionLoop loop) {
    if (!loop.recursion().deterministic()) {
      throw Refusal.unsupported("a recursive CTE that is not deterministic");
    }
    Shim.RecursionLimits limits =
        Shim.RUNNING
            .recursionLimits(loop, Sessions.conf(planner.session))
            .orElseThrow(() -> Refusal.unsupported("a recursive CTE"));
    Optional<Integer> wanted = Scala.optional(loop.limit()).map(Integer.class::cast);
    Operator recursion =
        new RecursionOperator(
            loop.id(),
            planner.plan(loop.anchor()).operator(),
            planner.plan(loop.recursion()).operator(),
            wanted.map(limit -> limit < 0 ? Integer.MAX_VALUE : limit),
            orUnlimited(limits.levels()),
            orUnlimited(limits.rows()),
            Plans.output(loop));
    return new Planned(recursion, 1);
  }

  private static long orUnlimited(int limit) {
    return limit == -1 ? Long.MAX_VALUE : limit;
  }
}
