package dev.skiff.internal.plan;

import dev.skiff.internal.operator.LimitOperator;
import dev.skiff.internal.operator.Preparation;
import dev.skiff.internal.operator.TailOperator;
import dev.skiff.internal.operator.sort.SortKey;
import dev.skiff.internal.operator.sort.TopN;
import dev.skiff.internal.run.Demand;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.Trees;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Offset;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Tail;

/**
 * Plans sorts, limits, offsets and tails. A sort of which only the first rows are read becomes a
 * top-N.
 */
final class OrderPlanner {
  private OrderPlanner() {}

  static Optional<Planned> plan(LocalPlanner planner, LogicalPlan node, Demand demand) {
    if (node instanceof Sort sort) {
      return Optional.of(sort(planner, sort, demand));
    } else if (node instanceof GlobalLimit limit) {
      int count = Plans.intValue(limit.limitExpr());
      LogicalPlan input =
          limit.child() instanceof LocalLimit local && Plans.intValue(local.limitExpr()) >= count
              ? local.child()
              : limit.child();
      return Optional.of(limit(planner, input, 0, count, true, demand));
    } else if (node instanceof LocalLimit limit) {
      return Optional.of(
          limit(planner, limit.child(), 0, Plans.intValue(limit.limitExpr()), false, demand));
    } else if (node instanceof Offset offset) {
      return Optional.of(
          limit(
              planner,
              offset.child(),
              Plans.intValue(offset.offsetExpr()),
              Long.MAX_VALUE,
              true,
              demand));
    } else if (node instanceof Tail tail) {
      Planned child = planner.plan(tail.child());
      return Optional.of(
          new Planned(
              new TailOperator(child.operator(), Plans.intValue(tail.limitExpr())),
              child.layout().gathered(),
              1));
    }
    return Optional.empty();
  }

  private static Planned limit(
      LocalPlanner planner,
      LogicalPlan input,
      long offset,
      long count,
      boolean global,
      Demand above) {
    long wanted = above.bounded() ? Math.min(count, above.rows()) : count;
    Demand demand = wanted == Long.MAX_VALUE ? above : new Demand(offset + wanted, true);
    if (global) {
      noteTopN(planner, input, offset > 0 || planner.underOffset.contains(input));
    }
    Planned child = planner.plan(input, demand);
    return new Planned(
        new LimitOperator(child.operator(), offset, count, global),
        global ? child.layout().gathered() : child.layout(),
        Math.min(child.rows(), (double) count));
  }

  /**
   * Spark takes the first rows in one task only where the sort stands directly below the limit, or
   * below one select list. It evaluates that list after the offset.
   */
  private static void noteTopN(LocalPlanner planner, LogicalPlan input, boolean skips) {
    if (input instanceof GlobalLimit limit && limit.child() instanceof LocalLimit local && skips) {
      planner.underOffset.add(local.child());
    }
    LogicalPlan below = input instanceof Project project ? project.child() : input;
    if (below instanceof Sort sort && sort.global()) {
      if (skips
          && below != input
          && !Trees.expressions(input).stream().allMatch(Expression::deterministic)) {
        throw new Refusal(
            Reason.Code.PARTITION_DEPENDENT,
            "a nondeterministic column between ORDER BY and OFFSET depends on Spark's operators");
      }
      planner.takenInOrder.add(sort);
    }
  }

  private static Planned sort(LocalPlanner planner, Sort sort, Demand demand) {
    Planned child = planner.plan(sort.child());
    List<SortOrder> orders = Scala.list(sort.order());
    if (sort.global()
        && !orders.isEmpty()
        && demand.bounded()
        && demand.rows() < Sessions.conf(planner.session).topKSortFallbackThreshold()) {
      Preparation prepared = new Preparation(child.operator());
      List<SortKey> keys = prepared.sortKeys(orders);
      // Above a shuffle of fewer rows, adaptive execution drops the limit and sorts by ranges.
      boolean single =
          child.layout() == Layout.SINGLE
              || (child.layout() == Layout.EXACT && planner.takenInOrder.contains(sort));
      return new Planned(
          new TopN(prepared.operator(), keys, (int) demand.rows()),
          single ? Layout.SINGLE : Layout.SHUFFLED,
          1);
    }
    Layout layout =
        sort.global() && child.layout() != Layout.SINGLE ? Layout.SHUFFLED : child.layout();
    return new Planned(
        Preparation.sorted(child.operator(), orders, sort.global()), layout, child.rows());
  }
}
