package dev.skiff.internal.spark.node;

import dev.skiff.internal.spark.Scala;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.analysis.MultiInstanceRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.plans.logical.LeafNode;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** A table about Skiff itself, whose rows are taken when a query over it is planned. */
public final class Report extends JavaPlan implements LeafNode, MultiInstanceRelation {
  private final Seq<Attribute> output;
  private final transient Supplier<List<Row>> rows;

  public Report(Seq<Attribute> output, Supplier<List<Row>> rows) {
    this.output = output;
    this.rows = rows;
  }

  public static Report of(StructType schema, Supplier<List<Row>> rows) {
    return new Report(Scala.seq(Scala.list(DataTypeUtils.toAttributes(schema))), rows);
  }

  public LocalRelation snapshot() {
    return LocalRelation.fromExternalRows(output, Scala.seq(rows.get()));
  }

  @Override
  public LogicalPlan newInstance() {
    return new Report(
        Scala.seq(Scala.list(output).stream().map(Attribute::newInstance).toList()), rows);
  }

  @Override
  public Statistics computeStats() {
    return snapshot().computeStats();
  }

  @Override
  public Seq<Attribute> output() {
    return output;
  }

  @Override
  public scala.collection.Iterator<Object> stringArgs() {
    return Scala.<Object>seq(List.of(output)).iterator();
  }

  @Override
  public AttributeSet producedAttributes() {
    return outputSet();
  }

  @Override
  public LogicalPlan withNewChildrenInternal(IndexedSeq<LogicalPlan> children) {
    return this;
  }

  @Override
  public List<Object> arguments() {
    return List.of(output, rows);
  }
}
