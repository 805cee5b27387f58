package dev.skiff.internal.rewrite.casewhen;

import dev.skiff.internal.analysis.Fallibility;
import dev.skiff.internal.rewrite.ExpressionRewrite;
import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Nodes;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Trees;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LeafNode;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * Tests ORed equalities and IN lists of one subject with one lookup.
 *
 * <pre>
 * x IN (1, 2, ...) OR x = 7 OR x IN (8, 9, ...)   →   lookup(x, table)
 * </pre>
 *
 * <p>The OR is true for a listed value, null for null and otherwise false. That would be wrong with
 * a NULL in a list, which turns each false into null.
 *
 * <p>A scan skips more data with the original than with any merged list. So over a scan the
 * original stays, behind the lookup, and only rows that match reach it.
 */
public final class MergeInLists extends ExpressionRewrite {
  private static final int FEWEST_KEYS = 24;
  private static final int FEWEST_LISTS = 3;

  @Override
  protected boolean mayMatch(TreeNode<?> tree) {
    return tree.containsPattern(TreePattern.OR());
  }

  @Override
  protected LogicalPlan rewriteOperator(LogicalPlan node) {
    LogicalPlan source = node;
    while (node instanceof Filter && (source instanceof Project || source instanceof Filter)) {
      source = Trees.children(source).get(0);
    }
    return source instanceof LeafNode
        ? Trees.mapExpressions(node, this::screen)
        : super.rewriteOperator(node);
  }

  private Expression screen(Expression condition) {
    if (condition instanceof And and) {
      return and.left() instanceof CaseLookup ? and : and.mapChildren(this::screen);
    }
    Expression merged = merge(condition);
    return merged == null || !Fallibility.isSafe(merged) ? condition : new And(merged, condition);
  }

  @Override
  protected Expression rewrite(Expression expression) {
    Expression merged = merge(expression);
    return merged == null ? visitTerms(expression) : merged;
  }

  /** Does not try the ORs inside an OR again, which would take quadratic time. */
  private Expression visitTerms(Expression expression) {
    return expression.mapChildren(
        child ->
            expression instanceof Or && child instanceof Or ? visitTerms(child) : visit(child));
  }

  private static @Nullable Expression merge(Expression condition) {
    List<Expression> terms = Expressions.disjuncts(condition);
    if (terms.size() < FEWEST_LISTS || !terms.stream().allMatch(MergeInLists::isListWithoutNull)) {
      return null;
    }
    KeyTest test = KeyTest.of(condition);
    if (test == null || test.keys().size() < FEWEST_KEYS) {
      return null;
    }
    Expression subject = test.subject();
    Literal forNull =
        subject.nullable() ? new Literal(null, DataTypes.BooleanType) : Nodes.literal(false);
    return CaseLookup.of(
        subject,
        List.of(test.keys(), Keys.of(null, subject.dataType())),
        List.of(Nodes.literal(true), forNull, Nodes.literal(false)),
        DataTypes.BooleanType);
  }

  private static boolean isListWithoutNull(Expression term) {
    return term instanceof EqualTo
        || (term instanceof InSet set && !Expressions.members(set).contains(null))
        || (term instanceof In in
            && Scala.list(in.list()).stream().noneMatch(Expression::nullable));
  }
}
