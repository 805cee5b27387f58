package dev.skiff.internal.route;

import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.ui.ShownOperator;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;

/** Gives Spark's operators the rows of a part of their plan, which the engine computes. */
public final class SkiffPartExec extends SkiffLeaf {
  private final transient RoutedQuery query;
  private final transient Supplier<RDD<InternalRow>> rows;
  private final boolean single;

  public SkiffPartExec(
      Seq<Attribute> output, RoutedQuery query, Supplier<RDD<InternalRow>> rows, Boolean single) {
    super(output);
    this.query = query;
    this.rows = rows;
    this.single = single;
  }

  @Override
  public String nodeName() {
    return "SkiffLocal";
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return rows.get();
  }

  @Override
  public Partitioning outputPartitioning() {
    return single ? Plans.SINGLE_PARTITION : new UnknownPartitioning(0);
  }

  @Override
  List<SparkPlan> observers() {
    return query == null ? List.of() : query.metrics();
  }

  @Override
  List<ShownOperator> shown() {
    return query == null ? List.of() : query.explained();
  }

  @Override
  public List<Object> arguments() {
    return Arrays.asList(output(), query, rows, single);
  }
}
