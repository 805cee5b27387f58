package dev.skiff.internal.plan;

import dev.skiff.internal.analysis.Fallibility;
import dev.skiff.internal.operator.join.Condition;
import dev.skiff.internal.operator.join.InnerJoin;
import dev.skiff.internal.operator.join.OuterJoin;
import dev.skiff.internal.operator.join.SemiJoin;
import dev.skiff.internal.run.Demand;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.hook.JoinMethod;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.LogicalRelation;

/**
 * Plans joins. Nested inner joins become one operator, which picks their order from real row
 * counts.
 */
final class JoinPlanner {
  /** Choosing an order tries every pair of inputs. */
  private static final int MOST_INPUTS = 24;

  private final LocalPlanner planner;
  private final List<Planned> inputs = new ArrayList<>();
  private final Condition condition =
      new Condition(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());

  private final Deque<Join> postponed = new ArrayDeque<>();
  private AttributeSet visible = Expressions.NO_COLUMNS;
  private int joins;

  private JoinPlanner(LocalPlanner planner) {
    this.planner = planner;
  }

  static Planned plan(LocalPlanner planner, Join join, Demand demand) {
    JoinPlanner joiner = new JoinPlanner(planner);
    Plans.JoinKind kind =
        Plans.kind(join)
            .orElseThrow(() -> Refusal.unsupported("a join of type " + join.joinType()));
    Optional<Plans.JoinCondition> notIn = Plans.notInKeys(join);

    joiner.add(join, notIn.orElseGet(() -> Plans.joinCondition(join)), joiner.isMovable(join));
    List<Attribute> kept = joiner.withPostponedKeys(Plans.output(join));
    Operator operator =
        joiner.operator(kind, notIn.isPresent(), planner.joins.methodOf(join), kept);
    boolean product =
        joiner.condition.leftKeys().isEmpty()
            && (operator instanceof InnerJoin || operator instanceof OuterJoin);
    double pairs =
        product ? joiner.inputs.stream().mapToDouble(Planned::rows).reduce(1, (a, b) -> a * b) : 0;
    boolean everyPair = joiner.condition.residual().isEmpty();
    planner.estimate.add(
        Estimate.BYTES_PER_MADE_ROW
            * (everyPair && demand.bounded() ? Math.min(pairs, (double) demand.rows()) : pairs));
    if (!product && !demand.stopsEarly()) {
      planner.estimate.add(Estimate.BYTES_PER_MADE_ROW * KnownSizes.rowsMadeBy(join));
    }
    for (Join filter : joiner.postponed) {
      Plans.JoinCondition parts = Plans.joinCondition(filter);
      operator =
          new SemiJoin(
              operator,
              planner.plan(filter.right()).operator(),
              new Condition(parts.leftKeys(), parts.rightKeys(), parts.residual()),
              Plans.kind(filter).orElseThrow() == Plans.JoinKind.SEMI
                  ? SemiJoin.Type.SEMI
                  : SemiJoin.Type.ANTI,
              kept);
    }
    return new Planned(operator, everyPair ? Math.max(1, pairs) : 1);
  }

  private boolean isMovable(Join join) {
    return join.joinType() instanceof InnerLike
        && planner.joins.methodOf(join) == JoinMethod.SHUFFLE
        && Scala.optional(join.condition()).map(Fallibility::isSafe).orElse(true);
  }

  /**
   * Spark pushes semi and anti joins below inner ones. One between two large scans must hold either
   * of them, so it is better off above, where the inner joins may have left few rows.
   */
  private boolean shouldWait(Join join) {
    return planner.estimate.streams()
        && Plans.kind(join)
            .filter(kind -> kind == Plans.JoinKind.SEMI || kind == Plans.JoinKind.ANTI)
            .isPresent()
        && isLargeScan(join.left())
        && isLargeScan(join.right())
        && !Plans.joinCondition(join).leftKeys().isEmpty()
        && join.condition()
            .forall(test -> Fallibility.isSafe(test) && !Expressions.containsSubquery(test))
        && !planner.isShared(join);
  }

  private boolean isLargeScan(LogicalPlan plan) {
    if (plan instanceof LogicalRelation table) {
      return !planner.estimate.isSmall((double) table.relation().sizeInBytes());
    }
    return (plan instanceof Project
            || plan instanceof Filter
            || (plan instanceof Join join && shouldWait(join)))
        && isLargeScan(plan.children().head());
  }

  private List<Attribute> withPostponedKeys(List<Attribute> output) {
    if (postponed.isEmpty()) {
      return output;
    }
    List<Expression> kept = new ArrayList<>(output);
    for (Join filter : postponed) {
      kept.addAll(Scala.list(filter.references().intersect(filter.left().outputSet())));
    }
    return Trees.references(kept);
  }

  private void add(Join join, Plans.JoinCondition parts, boolean flatten) {
    joins++;
    visible = Expressions.union(visible, join.inputSet());
    for (LogicalPlan given : Trees.children(join)) {
      LogicalPlan child = given;
      while (flatten
          && Plans.belowPruning(child) instanceof Join filter
          && shouldWait(filter)
          && !hidesTakenIds(child, filter.outputSet())) {
        visible = Expressions.union(visible, filter.outputSet());
        postponed.push(filter);
        child = filter.left();
      }
      if (flatten
          && joins + 1 < MOST_INPUTS
          && Plans.belowPruning(child) instanceof Join nested
          && isMovable(nested)
          && !planner.isShared(nested)
          && !hidesTakenIds(child, nested.inputSet())) {
        add(nested, Plans.joinCondition(nested), true);

      } else {
        inputs.add(planner.plan(child));
      }
    }
    condition.leftKeys().addAll(parts.leftKeys());
    condition.rightKeys().addAll(parts.rightKeys());
    condition.residual().addAll(parts.residual());
  }

  /**
   * Spark's rules may give two columns one id, as long as a select list drops one of them in time.
   */
  private boolean hidesTakenIds(LogicalPlan input, AttributeSet below) {
    return below
        .filter(column -> !input.outputSet().contains(column))
        .intersect(visible)
        .nonEmpty();
  }

  private Operator operator(
      Plans.JoinKind kind, boolean notIn, JoinMethod method, List<Attribute> output) {
    Operator left = inputs.get(0).operator();
    Operator right = inputs.get(1).operator();
    return switch (kind) {
      case INNER ->
          new InnerJoin(inputs.stream().map(Planned::operator).toList(), condition, method, output);
      case LEFT -> new OuterJoin(left, right, condition, method, OuterJoin.Type.LEFT, output);
      case RIGHT ->
          new OuterJoin(
              right, left, condition.swapped(), method.swapped(), OuterJoin.Type.LEFT, output);
      case FULL -> new OuterJoin(left, right, condition, method, OuterJoin.Type.FULL, output);
      case SINGLE ->
          new OuterJoin(
              left, right, condition, JoinMethod.BROADCAST_RIGHT, OuterJoin.Type.SINGLE, output);
      case SEMI -> new SemiJoin(left, right, condition, SemiJoin.Type.SEMI, output);
      case ANTI ->
          new SemiJoin(
              left, right, condition, notIn ? SemiJoin.Type.NOT_IN : SemiJoin.Type.ANTI, output);
      case EXISTENCE -> new SemiJoin(left, right, condition, SemiJoin.Type.EXISTENCE, output);
    };
  }
}
