package dev.skiff.internal.rewrite.pairs;

import dev.skiff.internal.analysis.Fallibility;
import dev.skiff.internal.rewrite.Rewrite;
import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Trees;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/**
 * Tells the all-pairs kernel which rows a filter would drop, so that it does not build them.
 *
 * <pre>
 * Filter(corr > 0.9, RollingPairs)   →   Filter(corr > 0.9, RollingPairs(corr > 0.9))
 * </pre>
 *
 * <p>The filter stays, and the kernel drops only rows that fail a conjunct. Going past one that can
 * fail would be wrong, since it would no longer see the row that it fails on.
 */
public final class PushFilterIntoRollingPairs implements Rewrite {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return Trees.rewriteUp(
        plan,
        node -> node.containsPattern(TreePattern.FILTER()),
        node ->
            node instanceof Filter filter
                    && filter.child() instanceof RollingPairs pairs
                    && pairs.query().filters().isEmpty()
                ? rewrite(filter, pairs)
                : node);
  }

  private static LogicalPlan rewrite(Filter filter, RollingPairs pairs) {
    List<Expression> safe =
        Expressions.conjuncts(filter.condition()).stream().takeWhile(Fallibility::isSafe).toList();
    return filter.mapChildren(child -> pairs.filtered(safe));
  }
}
