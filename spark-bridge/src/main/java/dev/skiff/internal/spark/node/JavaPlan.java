package dev.skiff.internal.spark.node;

import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.hook.Hooks;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.json4s.JValue;
import scala.Option;
import scala.Tuple2;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * Gives a logical node written in Java what a Scala case class would have. It has one child, and
 * that child's columns.
 */
public abstract class JavaPlan extends LogicalPlan implements Serializable {
  private final LogicalPlan child;

  protected JavaPlan(LogicalPlan child) {
    this.child = child;
  }

  /** Returns the arguments of the one public constructor, through which Spark copies a node. */
  protected abstract List<Object> arguments();

  protected abstract LogicalPlan withChild(LogicalPlan newChild);

  /** Returns the operator that runs this node over its child's. */
  protected abstract SparkPlan physical(SparkPlan input);

  /** The planner strategy for all of Skiff's nodes. */
  public static Optional<SparkPlan> plan(LogicalPlan plan) {
    return plan instanceof JavaPlan node
        ? Optional.of(node.physical(Hooks.planLater(node.child)))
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
  public final Seq<LogicalPlan> children() {
    return Scala.seq(List.of(child));
  }

  @Override
  public final LogicalPlan withNewChildrenInternal(IndexedSeq<LogicalPlan> children) {
    return withChild(children.head());
  }

  @Override
  public final scala.collection.immutable.List<Tuple2<String, JValue>> jsonFields() {
    return JavaExpression.noJsonFields();
  }

  @Override
  public final int productArity() {
    return arguments().size();
  }

  @Override
  public final Object productElement(int index) {
    return arguments().get(index);
  }

  @Override
  public final boolean canEqual(Object other) {
    return getClass().isInstance(other);
  }

  @Override
  public final boolean equals(Object other) {
    return other instanceof JavaPlan that && canEqual(that) && arguments().equals(that.arguments());
  }

  @Override
  public final int hashCode() {
    return arguments().hashCode();
  }
}
