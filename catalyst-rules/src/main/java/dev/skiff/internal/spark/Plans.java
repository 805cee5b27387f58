package dev.skiff.internal.spark;

import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.planning.ExtractEquiJoinKeys;
import org.apache.spark.sql.catalyst.planning.ExtractSingleColumnNullAwareAntiJoin;
import org.apache.spark.sql.catalyst.planning.PhysicalAggregation;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import scala.Option;

/** Takes logical plans apart the way Spark's planner does. */
public final class Plans {
  private Plans() {}

  /** An aggregate as keys, distinct function calls, and results over those two. */
  public record Aggregation(
      List<NamedExpression> keys, List<AggregateExpression> calls, List<Expression> results) {}

  /** A join condition as pairs of keys that must be equal, and the conjuncts that remain. */
  public record JoinCondition(
      List<Expression> leftKeys, List<Expression> rightKeys, List<Expression> residual) {}

  public static List<Attribute> output(LogicalPlan plan) {
    return Scala.list(plan.output());
  }

  public static List<LogicalPlan> children(LogicalPlan plan) {
    return Scala.list(plan.children());
  }

  public static Aggregation aggregation(Aggregate aggregate) {
    var parts = PhysicalAggregation.unapply(aggregate).get();
    return new Aggregation(
        Scala.list(parts._1()), Scala.list(parts._2()), Expressions.upcast(parts._3()));
  }

  public static JoinCondition joinCondition(Join join) {
    return Scala.optional(ExtractEquiJoinKeys.unapply(join))
        .map(
            parts ->
                new JoinCondition(
                    Scala.list(parts._2()), Scala.list(parts._3()), conjuncts(parts._4())))
        .orElseGet(() -> new JoinCondition(List.of(), List.of(), conjuncts(join.condition())));
  }

  /** Returns the two keys of an anti join that stands for {@code key NOT IN (subquery)}. */
  public static Optional<JoinCondition> notInKeys(Join join) {
    return Scala.optional(ExtractSingleColumnNullAwareAntiJoin.unapply(join))
        .map(keys -> new JoinCondition(Scala.list(keys._1()), Scala.list(keys._2()), List.of()));
  }

  private static List<Expression> conjuncts(Option<Expression> condition) {
    return Scala.optional(condition).map(Expressions::conjuncts).orElse(List.of());
  }

  /** Whether a node of the plan, or of one of its subqueries, passes the test. */
  public static boolean exists(LogicalPlan plan, java.util.function.Predicate<LogicalPlan> test) {
    return plan.exists(
        node ->
            test.test(node)
                || (node.containsPattern(TreePattern.PLAN_EXPRESSION())
                    && node.subqueries().exists(subquery -> exists(subquery, test))));
  }

  public static BigInteger size(Range range) {
    return range.numElements().bigInteger();
  }

  /** Returns the constant that a foldable integer expression stands for. */
  public static int intValue(Expression constant) {
    return (Integer) constant.eval(null);
  }
}
