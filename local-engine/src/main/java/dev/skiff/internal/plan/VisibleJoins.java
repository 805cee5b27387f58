package dev.skiff.internal.plan;

import dev.skiff.internal.analysis.InputOrder;
import dev.skiff.internal.rewrite.union.LayoutSensitivity;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.Values;
import dev.skiff.internal.spark.hook.JoinMethod;
import dev.skiff.internal.spark.source.CachedTable;
import java.util.IdentityHashMap;
import java.util.Objects;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/**
 * Finds the joins whose rows must come in Spark's order. A join without a shuffle has the same
 * order on every run, so the engine may choose its own only where nothing above can tell.
 */
final class VisibleJoins {
  /** Spark reads at least this much as one partition, whose sums are the same to the bit. */
  private static final long ONE_PARTITION_BYTES = 4 << 20;

  private final SparkSession session;
  private final Repeats repeats;
  private final IdentityHashMap<Join, JoinMethod> methods = new IdentityHashMap<>();

  VisibleJoins(SparkSession session, LogicalPlan root, Repeats repeats) {
    this.session = session;
    this.repeats = repeats;
    visit(root, true);
  }

  /** Returns {@code SHUFFLE} wherever any order will do. */
  JoinMethod methodOf(Join join) {
    return methods.getOrDefault(join, JoinMethod.SHUFFLE);
  }

  private void visit(LogicalPlan given, boolean seen) {
    if (!given.containsPattern(TreePattern.JOIN())) {
      return;
    }
    LogicalPlan node = Objects.requireNonNullElse(repeats.original(given), given);
    boolean seenBelow =
        new LayoutSensitivity(
                    seen ? LayoutSensitivity.Level.ORDER : LayoutSensitivity.Level.ROWS,
                    false,
                    false)
                .below(node)
                .seesOrder()
            || (node instanceof Aggregate && roundsInOnePartition(node));
    if (seen && node instanceof Join join) {
      methods.put(join, JoinMethod.of(session, join));
      seenBelow = methodOf(join) != JoinMethod.SHUFFLE;
      if (!seenBelow && join.children().forall(this::mayNeedNoShuffle)) {
        throw new Refusal(
            Reason.Code.PARTITION_DEPENDENT,
            "Spark may join these inputs as they are partitioned, which fixes the order of the rows");
      } else if (seenBelow && Trees.exists(broadcastSide(join), CachedTable::isUnbuilt)) {
        throw new Refusal(
            Reason.Code.CACHE_NOT_BUILT,
            "Spark chooses the side to broadcast once it has built the cache; later queries read it locally");
      }
    }
    for (LogicalPlan child : Trees.children(node)) {
      visit(child, seenBelow);
    }
    Plans.subqueryPlans(node).forEach(subquery -> visit(subquery, true));
  }

  private LogicalPlan broadcastSide(Join join) {
    return methodOf(join) == JoinMethod.BROADCAST_LEFT ? join.left() : join.right();
  }

  private boolean mayNeedNoShuffle(LogicalPlan input) {
    return InputOrder.isOnePartition(session, input)
        || InputOrder.isBucketed(InputOrder.partitioner(session, input));
  }

  private static boolean roundsInOnePartition(LogicalPlan aggregate) {
    return Trees.hasExpression(
            aggregate,
            part -> part instanceof AggregateFunction && Values.isFloating(part.dataType()))
        && aggregate
            .collectLeaves()
            .forall(leaf -> leaf.stats().sizeInBytes().doubleValue() <= ONE_PARTITION_BYTES);
  }
}
