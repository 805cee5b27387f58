package dev.skiff.internal.rewrite.topn;

import dev.skiff.internal.spark.node.RowPlan;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;

/**
 * Drops, within each partition, rows that cannot rank within a limit in their group. It stands
 * under a {@code WindowGroupLimit}, which drops the rest, so passing every row is also correct.
 */
public final class GroupTopK extends RowPlan {
  private final Seq<Expression> keys;
  private final Seq<SortOrder> order;
  private final Ranking ranking;
  private final int limit;

  public GroupTopK(
      Seq<Expression> keys, Seq<SortOrder> order, Ranking ranking, int limit, LogicalPlan child) {
    super(child);
    this.keys = keys;
    this.order = order;
    this.ranking = ranking;
    this.limit = limit;
  }

  @Override
  public List<Object> arguments() {
    return List.of(keys, order, ranking, limit, child());
  }

  @Override
  protected LogicalPlan withChild(LogicalPlan child) {
    return new GroupTopK(keys, order, ranking, limit, child);
  }

  @Override
  protected SparkPlan physical(SparkPlan input) {
    return new GroupTopKExec(keys, order, ranking, limit, input);
  }
}
