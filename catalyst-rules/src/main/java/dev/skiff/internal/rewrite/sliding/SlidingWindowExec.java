package dev.skiff.internal.rewrite.sliding;

import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.hook.Hooks;
import dev.skiff.internal.spark.node.UnaryExec;
import dev.skiff.internal.spark.version.Shim;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.window.WindowExec;
import scala.collection.immutable.Seq;

/**
 * Spark's window operator, with a {@link SlidingFrame} for each frame whose calls are marked {@link
 * Sliding}.
 */
public final class SlidingWindowExec extends UnaryExec {
  private final Seq<NamedExpression> results;
  private final Seq<Expression> keys;
  private final Seq<SortOrder> order;
  private final WindowExec stock;

  public SlidingWindowExec(
      Seq<NamedExpression> results, Seq<Expression> keys, Seq<SortOrder> order, SparkPlan child) {
    super(child);
    this.results = results;
    this.keys = keys;
    this.order = order;
    List<NamedExpression> unmarked =
        Expressions.upcast(results).stream().map(SlidingWindowExec::unmarked).toList();
    stock = new WindowExec(Scala.seq(unmarked), keys, order, child);
  }

  private static NamedExpression unmarked(Expression result) {
    return (NamedExpression)
        Trees.replace(result, node -> Objects.requireNonNullElse(Sliding.callOf(node), node));
  }

  public static Optional<SparkPlan> plan(LogicalPlan plan) {
    return plan instanceof Window window && Trees.hasExpression(window, Sliding.class::isInstance)
        ? Optional.of(
            new SlidingWindowExec(
                window.windowExpressions(),
                window.partitionSpec(),
                window.orderSpec(),
                Hooks.planLater(window.child())))
        : Optional.empty();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    List<Expression> marks = List.copyOf(Trees.parts(Expressions.upcast(results), Sliding.class));
    SlidingRows.Task task =
        new SlidingRows.Task(
            child.output(),
            keys,
            Expressions.upcast(stock.windowExpression()),
            Trees.parts(marks, WindowExpression.class),
            Shim.RUNNING.frames(stock, this::longMetric),
            longMetric("spillSize"));
    return child.execute().mapPartitionsInternal(task, true, Scala.tag(InternalRow.class));
  }

  @Override
  public Seq<Attribute> output() {
    return stock.output();
  }

  @Override
  public Seq<Distribution> requiredChildDistribution() {
    return stock.requiredChildDistribution();
  }

  @Override
  public Seq<Seq<SortOrder>> requiredChildOrdering() {
    return stock.requiredChildOrdering();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return child.outputOrdering();
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return stock.metrics();
  }

  @Override
  public List<Object> arguments() {
    return List.of(results, keys, order, child);
  }

  @Override
  protected SparkPlan withChild(SparkPlan newChild) {
    return new SlidingWindowExec(results, keys, order, newChild);
  }
}
