package dev.skiff.internal.spark.node;

import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.PlanLater;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Option;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** A logical node that has one child, and that child's columns. */
public abstract class RowPlan extends JavaPlan {
  private final LogicalPlan child;

  protected RowPlan(LogicalPlan child) {
    super(child);
    this.child = child;
  }

  protected abstract LogicalPlan withChild(LogicalPlan newChild);

  /** Returns the operator that runs this node over its child's. */
  protected abstract SparkPlan physical(SparkPlan input);

  /** The planner strategy for all of Skiff's nodes. */
  public static Optional<SparkPlan> plan(LogicalPlan plan) {
    return plan instanceof RowPlan node
        ? Optional.of(node.physical(new PlanLater(node.child)))
        : Optional.empty();
  }

  public final LogicalPlan child() {
    return child;
  }

  @Override
  public final Seq<Attribute> output() {
    return child.output();
  }

  @Override
  public final Option<Object> maxRows() {
    return child.maxRows();
  }

  @Override
  public final LogicalPlan withNewChildrenInternal(IndexedSeq<LogicalPlan> children) {
    return withChild(children.head());
  }
}
