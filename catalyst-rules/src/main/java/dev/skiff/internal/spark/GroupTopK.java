package dev.skiff.internal.spark;

import dev.skiff.internal.topk.Ranking;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.Option;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * Drops, within each partition, rows that cannot rank within a limit in their group. It stands
 * under a {@code WindowGroupLimit}, which drops the rest, so passing every row is also correct.
 */
public final class GroupTopK extends LogicalPlan implements java.io.Serializable {
  final Seq<Expression> keys;
  final Seq<SortOrder> order;
  final Ranking ranking;
  final int limit;
  private final LogicalPlan child;

  public GroupTopK(
      Seq<Expression> keys, Seq<SortOrder> order, Ranking ranking, int limit, LogicalPlan child) {
    this.keys = keys;
    this.order = order;
    this.ranking = ranking;
    this.limit = limit;
    this.child = child;
  }

  public LogicalPlan child() {
    return child;
  }

  @Override
  public Seq<Attribute> output() {
    return child.output();
  }

  @Override
  public Option<Object> maxRows() {
    return child.maxRows();
  }

  @Override
  public Seq<LogicalPlan> children() {
    return Scala.seq(List.of(child));
  }

  @Override
  public LogicalPlan withNewChildrenInternal(IndexedSeq<LogicalPlan> children) {
    return new GroupTopK(keys, order, ranking, limit, children.head());
  }

  @Override
  public scala.collection.immutable.List<scala.Tuple2<String, org.json4s.JValue>> jsonFields() {
    return JavaExpression.noJsonFields();
  }

  private List<Object> arguments() {
    return List.of(keys, order, ranking, limit, child);
  }

  @Override
  public int productArity() {
    return arguments().size();
  }

  @Override
  public Object productElement(int index) {
    return arguments().get(index);
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof GroupTopK;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof GroupTopK that && arguments().equals(that.arguments());
  }

  @Override
  public int hashCode() {
    return arguments().hashCode();
  }
}
