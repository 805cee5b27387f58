package dev.skiff.internal.rewrite;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Sets;
import dev.skiff.internal.analysis.Fallibility;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.source.TableFormats;
import java.util.HashSet;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LeafNode;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.trees.TreeNode;

/** A rewrite that works inside the expressions of each operator. */
public abstract class ExpressionRewrite implements Rewrite {
  /** A quick test on the cached patterns of a plan or an expression. */
  protected abstract boolean mayMatch(TreeNode<?> tree);

  /** Rewrites an expression that may match, and whatever is inside it. */
  protected abstract Expression rewrite(Expression expression);

  protected LogicalPlan rewriteOperator(LogicalPlan node) {
    return Trees.mapExpressions(node, this::visit);
  }

  protected final Expression visit(Expression expression) {
    return mayMatch(expression) ? rewrite(expression) : expression;
  }

  @Override
  public final LogicalPlan apply(LogicalPlan plan) {
    return Trees.rewriteUp(
        plan,
        this::mayMatch,
        node -> isOpen(node) ? keepingErrors(node, rewriteOperator(node)) : node);
  }

  /**
   * Spark computes a column of the select list below in advance if it is read twice, and otherwise
   * only where it is reached. So reading one less often could hide its error.
   */
  private static LogicalPlan keepingErrors(LogicalPlan node, LogicalPlan rewritten) {
    if (rewritten == node
        || !(node instanceof Project project && project.child() instanceof Project below)) {
      return rewritten;
    }
    Set<ExprId> lazy = readOnce(rewritten);
    lazy.removeAll(readOnce(node));
    for (Expression column : Trees.expressions(rewritten)) {
      while (column.children().nonEmpty()) {
        column = column.children().head();
      }
      if (column instanceof Attribute alwaysRead) {
        lazy.remove(alwaysRead.exprId());
      }
    }
    return Scala.list(below.projectList()).stream()
            .anyMatch(
                column ->
                    lazy.contains(column.exprId()) && !Fallibility.isSafe((Expression) column))
        ? node
        : rewritten;
  }

  private static Set<ExprId> readOnce(LogicalPlan node) {
    Multiset<ExprId> reads =
        HashMultiset.create(
            Lists.transform(
                Trees.parts(Trees.expressions(node), Attribute.class), Attribute::exprId));
    return new HashSet<>(Sets.filter(reads.elementSet(), id -> reads.count(id) == 1));
  }

  /** Join keys have copies in pruning filters, which Spark drops unless they still match. */
  public static boolean isOpen(LogicalPlan node) {
    return !(node instanceof Join || node instanceof Command || node instanceof LeafNode)
        && !TableFormats.isOfferedToSource(node);
  }
}
