package dev.skiff.internal.run;

import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Trees;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningSubquery;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;

/** What the subqueries of one run have come to. */
public final class Subqueries {
  private final Map<ExprId, UnaryOperator<Expression>> values = new ConcurrentHashMap<>();

  /** Records a subquery's value, before anything that contains it is opened. */
  public void settle(SubqueryExpression subquery, UnaryOperator<Expression> value) {
    values.put(subquery.exprId(), value);
  }

  /** Returns an expression with its subqueries replaced by their values. */
  public Expression resolve(Expression expression) {
    return Expressions.containsSubquery(expression)
        ? Trees.replace(expression, this::valueOf)
        : expression;
  }

  private Expression valueOf(Expression node) {
    SubqueryExpression subquery = Expressions.subqueryOf(node);
    if (subquery == null) {
      return node;
    }
    // Dynamic pruning only saves reading files. The join drops the same rows.
    return subquery instanceof DynamicPruningSubquery
        ? Literal.TrueLiteral()
        : Objects.requireNonNull(values.get(subquery.exprId())).apply(node);
  }
}
