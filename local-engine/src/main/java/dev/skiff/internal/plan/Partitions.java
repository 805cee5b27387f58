package dev.skiff.internal.plan;

import dev.skiff.internal.operator.Preparation;
import dev.skiff.internal.operator.ProjectOperator;
import dev.skiff.internal.operator.RepartitionOperator;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.Values;
import dev.skiff.internal.spark.node.RowPlan;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.AsOfJoin;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.Sample;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.TypedFilter;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.plans.logical.WindowGroupLimit;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/** What a plan promises about its partitions, to a caller that keeps them. */
public final class Partitions {
  private Partitions() {}

  /** Whether Spark runs the plan in one stage, with no shuffle, broadcast or subquery. */
  public static boolean isOneStage(LogicalPlan plan) {
    return !Trees.exists(
        plan,
        node ->
            !(node.children().isEmpty() || node instanceof Union || isNarrow(node))
                || !Plans.subqueryPlans(node).isEmpty());
  }

  private static boolean isNarrow(LogicalPlan node) {
    return keepsPartitions(node) || (node instanceof Repartition merge && !merge.shuffle());
  }

  private static boolean keepsPartitions(LogicalPlan node) {
    return node instanceof Project
        || node instanceof Filter
        || node instanceof Generate
        || node instanceof Expand
        || node instanceof Sample
        || node instanceof LocalLimit
        || node instanceof TypedFilter
        || node instanceof RowPlan
        || (node instanceof Sort sort && !sort.global())
        || BorrowPlanner.streams(node);
  }

  /** Returns the node that decides which partitions a plan has. */
  static LogicalPlan decider(LogicalPlan plan) {
    return keepsPartitions(plan) ? decider(plan.children().head()) : plan;
  }

  /** Whether the partitions are those of a shuffle that the user did not ask for. */
  static boolean areFree(LogicalPlan plan) {
    LogicalPlan node = decider(plan);
    return stated(node).isEmpty()
        && (node instanceof Aggregate
            || node instanceof Join
            || node instanceof AsOfJoin
            || node instanceof Window
            || node instanceof Sort);
  }

  /** Returns the repartitioning whose partitions Spark would still have at the top of a plan. */
  private static Optional<RepartitionOperation> stated(LogicalPlan plan) {
    LogicalPlan node = decider(plan);
    if (node instanceof Repartition spread && spread.shuffle()) {
      return Optional.of(spread);
    } else if (node instanceof RepartitionByExpression spread
        && spread.optNumPartitions().isDefined()) {
      return Optional.of(spread);
    } else if (node instanceof Aggregate aggregate) {
      return stated(aggregate.child())
          .filter(spread -> isBy(spread, Scala.list(aggregate.groupingExpressions())));
    } else if (node instanceof Window window) {
      return stated(window.child())
          .filter(spread -> isBy(spread, Scala.list(window.partitionSpec())));
    } else if (node instanceof WindowGroupLimit limit) {
      return stated(limit.child())
          .filter(spread -> isBy(spread, Scala.list(limit.partitionSpec())));
    }
    return node instanceof Join join && join.containsPattern(TreePattern.REPARTITION_OPERATION())
        ? stated(streamedInput(join))
        : Optional.empty();
  }

  /** The other input is broadcast, and leaves this one's partitions as they are. */
  private static LogicalPlan streamedInput(Join join) {
    Plans.JoinKind kind = Plans.kind(join).orElse(Plans.JoinKind.LEFT);
    return kind == Plans.JoinKind.RIGHT
            || (kind == Plans.JoinKind.INNER && Plans.isSmaller(join.left(), join.right()))
        ? join.right()
        : join.left();
  }

  private static List<Expression> keys(RepartitionOperation spread) {
    return spread instanceof RepartitionByExpression by
            && by.partitioning() instanceof HashPartitioning hash
        ? Scala.list(hash.expressions())
        : List.of();
  }

  private static boolean isBy(RepartitionOperation spread, List<Expression> grouping) {
    return !keys(spread).isEmpty()
        && keys(spread).stream().allMatch(key -> grouping.stream().anyMatch(key::semanticEquals));
  }

  /**
   * Spreads the {@link #decider}'s rows again as the user asked, since the engine has merged them.
   */
  static Operator asStated(LogicalPlan plan, Operator result) {
    RepartitionOperation spread = stated(plan).filter(found -> found != plan).orElse(null);
    if (spread == null) {
      return result;
    }
    Preparation prepared = new Preparation(result);
    List<Expression> keys = keys(spread);
    RepartitionOperator.Placement placement =
        keys.isEmpty() || !spread.references().subsetOf(plan.outputSet())
            ? RepartitionOperator.Placement.evenly()
            : RepartitionOperator.Placement.byColumn(
                prepared.index(Values.hashPartition(keys, spread.numPartitions())));
    return ProjectOperator.columns(
        new RepartitionOperator(
            prepared.operator(), Optional.of(spread.numPartitions()), placement),
        result.output());
  }

  /** Returns what holds of the engine's partitions and of Spark's alike. */
  static Partitioning known(LogicalPlan plan, Layout layout) {
    return layout == Layout.SINGLE
        ? Plans.SINGLE_PARTITION
        : decider(plan) instanceof RepartitionByExpression spread
                && spread.optNumPartitions().isDefined()
                && !keys(spread).isEmpty()
                && spread.references().subsetOf(plan.outputSet())
                && !Trees.exists(plan, node -> node instanceof Expand)
            ? spread.partitioning()
            : new UnknownPartitioning(0);
  }
}
