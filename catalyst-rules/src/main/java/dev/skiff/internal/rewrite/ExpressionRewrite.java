package dev.skiff.internal.rewrite;

import dev.skiff.internal.spark.Trees;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LeafNode;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNode;

/** A rewrite that works inside the expressions of each operator. */
abstract class ExpressionRewrite implements Rewrite {
  /** A quick test on the cached patterns of a plan or an expression. */
  abstract boolean mayMatch(TreeNode<?> tree);

  /** Rewrites an expression that may match, and whatever is inside it. */
  abstract Expression rewrite(Expression expression);

  LogicalPlan rewriteOperator(LogicalPlan node) {
    return Trees.mapExpressions(node, this::visit);
  }

  final Expression visit(Expression expression) {
    return mayMatch(expression) ? rewrite(expression) : expression;
  }

  @Override
  public final LogicalPlan apply(LogicalPlan plan) {
    return Trees.rewriteUp(
        plan, this::mayMatch, node -> isOpen(node) ? rewriteOperator(node) : node);
  }

  /** Join keys have copies in pruning filters, which Spark drops unless they still match. */
  static boolean isOpen(LogicalPlan node) {
    return !(node instanceof Join || node instanceof Command || node instanceof LeafNode);
  }
}
