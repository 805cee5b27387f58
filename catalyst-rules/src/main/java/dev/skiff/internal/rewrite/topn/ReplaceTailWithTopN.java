package dev.skiff.internal.rewrite.topn;

import dev.skiff.internal.analysis.UserCode;
import dev.skiff.internal.rewrite.Rewrite;
import dev.skiff.internal.spark.Nodes;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Trees;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.CollectMetrics;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Tail;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * Takes the end of a sorted result without sorting the rest.
 *
 * <pre>
 * Tail(n, Sort(a ASC NULLS FIRST))   →   Sort(a ASC NULLS FIRST, Limit(n, Sort(a DESC NULLS LAST)))
 * </pre>
 *
 * <p>The last n rows are the first n of the opposite order, which Spark finds with a bounded heap.
 * It would be wrong under {@code monotonically_increasing_id()}, which counts the rows before the
 * tail.
 */
public final class ReplaceTailWithTopN implements Rewrite {
  /** Every partition sends this many rows to one task. */
  private static final int MOST_ROWS = 10_000;

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!(plan instanceof Tail tail)
        || Plans.intValue(tail.limitExpr()) > MOST_ROWS
        || Plans.intValue(tail.limitExpr()) >= SQLConf.get().topKSortFallbackThreshold()
        || Trees.exists(plan, ReplaceTailWithTopN::isWatched)) {
      return plan;
    }
    LogicalPlan rewritten = lastRows(tail.limitExpr(), tail.child());
    return rewritten == null ? plan : rewritten;
  }

  /** Spark's sort reads its input a second time, for a sample. */
  private static boolean isWatched(LogicalPlan node) {
    return node instanceof CollectMetrics || UserCode.isIn(node);
  }

  /** Spark evaluates a select list or a sort key on more rows than the last few. */
  private static boolean maySkip(LogicalPlan node) {
    return Trees.expressions(node).stream().allMatch(Costs::maySkip);
  }

  private static @Nullable LogicalPlan lastRows(Expression count, LogicalPlan plan) {
    if (plan instanceof Project project && maySkip(project)) {
      LogicalPlan input = lastRows(count, project.child());
      return input == null ? null : new Project(project.projectList(), input);
    }
    if (!(plan instanceof Sort sort)
        || !sort.global()
        || !maySkip(sort)
        || SortOrder.orderingSatisfies(sort.child().outputOrdering(), sort.order())) {
      return null;
    }
    List<SortOrder> order = Scala.list(sort.order());
    List<SortOrder> reversed = order.stream().map(Nodes::reversed).toList();
    return Nodes.sort(order, Nodes.limit(count, Nodes.sort(reversed, sort.child())));
  }

  @Override
  public boolean reshapes() {
    return true;
  }
}
