package dev.skiff.internal.spark;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.CurrentOrigin;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import scala.runtime.BoxedUnit;

/** Walks over plans and expressions. A part in which nothing changes keeps its identity. */
public final class Trees {
  private Trees() {}

  public static List<LogicalPlan> children(LogicalPlan plan) {
    return Scala.list(plan.children());
  }

  public static List<Expression> children(Expression expression) {
    return Scala.list(expression.children());
  }

  public static Expression withChildren(Expression expression, List<Expression> children) {
    return expression.withNewChildren(Scala.seq(children));
  }

  public static LogicalPlan withChild(LogicalPlan node, LogicalPlan child) {
    return node.withNewChildren(Scala.seq(List.of(child)));
  }

  /** Whether a node of the plan, or of one of its subqueries, passes the test. */
  public static boolean exists(LogicalPlan plan, Predicate<LogicalPlan> test) {
    return plan.exists(
        node ->
            test.test(node)
                || (node.containsPattern(TreePattern.PLAN_EXPRESSION())
                    && node.subqueries().exists(subquery -> exists(subquery, test))));
  }

  public static boolean exists(Expression expression, Predicate<Expression> test) {
    return expression.exists(test::test);
  }

  public static void forEach(Expression expression, Consumer<Expression> action) {
    expression.foreach(
        node -> {
          action.accept(node);
          return BoxedUnit.UNIT;
        });
  }

  /** Rewrites from the root down. What the rule puts in place of a node is not looked into. */
  public static Expression replace(Expression expression, UnaryOperator<Expression> rule) {
    Expression replaced = rule.apply(expression);
    return replaced != expression
        ? replaced
        : expression.mapChildren(child -> replace(child, rule));
  }

  /** Applies a rule to each node, leaves first, skipping the subtrees that fail a quick test. */
  public static LogicalPlan rewriteUp(
      LogicalPlan plan, Predicate<LogicalPlan> mayMatch, UnaryOperator<LogicalPlan> rule) {
    return mayMatch.test(plan)
        ? rule.apply(plan.mapChildren(child -> rewriteUp(child, mayMatch, rule)))
        : plan;
  }

  /** Applies a rule to each node, leaves first, skipping the subtrees that fail a quick test. */
  public static Expression rewriteUp(
      Expression expression, Predicate<Expression> mayMatch, UnaryOperator<Expression> rule) {
    return mayMatch.test(expression)
        ? rule.apply(expression.mapChildren(child -> rewriteUp(child, mayMatch, rule)))
        : expression;
  }

  public static List<Expression> expressions(LogicalPlan node) {
    return Scala.list(node.expressions());
  }

  /** Whether any part of any expression of one node passes a test. */
  public static boolean hasExpression(LogicalPlan node, Predicate<Expression> test) {
    return node.expressions().exists(root -> root.exists(test::test));
  }

  /** Applies a rule to the root of each expression of one node. */
  public static LogicalPlan mapExpressions(LogicalPlan node, UnaryOperator<Expression> rule) {
    return node.mapExpressions(rule::apply);
  }

  /** Applies a rule to a plan, and on its own to the plan of each subquery at any depth. */
  public static LogicalPlan rewriteWithSubqueries(
      LogicalPlan plan, UnaryOperator<LogicalPlan> rule) {
    UnaryOperator<Expression> inSubquery =
        node ->
            node instanceof SubqueryExpression subquery
                ? withPlan(subquery, rewriteWithSubqueries(subquery.plan(), rule))
                : node;
    return rule.apply(
        rewriteUp(
            plan,
            node -> node.containsPattern(TreePattern.PLAN_EXPRESSION()),
            node ->
                mapExpressions(
                    node, root -> rewriteUp(root, Expressions::containsSubquery, inSubquery))));
  }

  /** Keeps the subquery's place in the SQL text, which its errors quote. */
  private static Expression withPlan(SubqueryExpression subquery, LogicalPlan plan) {
    return plan == subquery.plan()
        ? subquery
        : CurrentOrigin.withOrigin(subquery.origin(), () -> subquery.withNewPlan(plan));
  }

  /** Puts expressions in place of columns. */
  public static Expression substitute(
      Expression expression, Map<ExprId, ? extends Expression> values) {
    return replace(
        expression,
        node -> {
          Expression value = node instanceof Attribute column ? values.get(column.exprId()) : null;
          return value == null ? node : value;
        });
  }

  /** Returns the parts of some expressions that are of a class, outermost first. */
  public static <T> List<T> parts(Collection<? extends Expression> expressions, Class<T> type) {
    List<T> parts = new ArrayList<>();
    for (Expression expression : expressions) {
      forEach(
          expression,
          node -> {
            if (type.isInstance(node)) {
              parts.add(type.cast(node));
            }
          });
    }
    return parts;
  }

  /** Returns the ids of some columns, in a set that the caller may change. */
  public static Set<ExprId> ids(Collection<Attribute> columns) {
    Set<ExprId> ids = new HashSet<>();
    columns.forEach(column -> ids.add(column.exprId()));
    return ids;
  }

  /** Returns the distinct columns that an expression reads, in order of appearance. */
  public static List<Attribute> references(Expression expression) {
    return Scala.list(expression.references());
  }

  /** Returns the distinct columns that some expressions read, in order of appearance. */
  public static List<Attribute> references(List<? extends Expression> expressions) {
    Map<ExprId, Attribute> columns = new LinkedHashMap<>();
    for (Expression expression : expressions) {
      references(expression).forEach(column -> columns.putIfAbsent(column.exprId(), column));
    }
    return List.copyOf(columns.values());
  }
}
