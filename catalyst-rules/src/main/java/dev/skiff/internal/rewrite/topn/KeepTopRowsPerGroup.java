package dev.skiff.internal.rewrite.topn;

import dev.skiff.internal.rewrite.Rewrite;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.Values;
import org.apache.spark.sql.catalyst.expressions.DenseRank;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.plans.logical.WindowGroupLimit;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;

/**
 * Drops most rows of a top-k per group before Spark sorts them.
 *
 * <pre>
 * WindowGroupLimit(input)   →   WindowGroupLimit(GroupTopK(input))
 * </pre>
 *
 * <p>A row that k rows of its own partition beat is beaten in the whole group, and Spark has
 * checked that no other window function needs it. Hashing the bytes of a collated key would be
 * wrong: {@code 'a'} and {@code 'A'} would be kept apart, and ties between them would change
 * places.
 */
public final class KeepTopRowsPerGroup implements Rewrite {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return Trees.rewriteUp(
        plan,
        node -> node.containsPattern(TreePattern.WINDOW_GROUP_LIMIT()),
        node -> node instanceof WindowGroupLimit limit && matches(limit) ? rewrite(limit) : node);
  }

  private static boolean matches(WindowGroupLimit limit) {
    return !(limit.child() instanceof GroupTopK)
        && !mayBeSorted(limit.child())
        && Scala.list(limit.partitionSpec()).stream()
            .allMatch(key -> equalsByBytes(key.dataType()));
  }

  private static LogicalPlan rewrite(WindowGroupLimit limit) {
    Expression function = limit.rankLikeFunction();
    Ranking ranking =
        function instanceof RowNumber
            ? Ranking.ROW_NUMBER
            : function instanceof DenseRank ? Ranking.DENSE_RANK : Ranking.RANK;
    return limit.mapChildren(
        input ->
            new GroupTopK(limit.partitionSpec(), limit.orderSpec(), ranking, limit.limit(), input));
  }

  /** Spark does not sort such input again, but would after it had been through a hash table. */
  private static boolean mayBeSorted(LogicalPlan input) {
    return input instanceof Project || input instanceof Filter
        ? mayBeSorted(Trees.children(input).get(0))
        : input instanceof Window
            || input instanceof Sort
            || (input instanceof InMemoryRelation && input.outputOrdering().nonEmpty());
  }

  private static boolean equalsByBytes(DataType type) {
    return type instanceof StringType
        ? Values.isPlainString(type)
        : type instanceof AtomicType && !Values.isFloating(type);
  }

  @Override
  public boolean movesRows() {
    return true;
  }
}
