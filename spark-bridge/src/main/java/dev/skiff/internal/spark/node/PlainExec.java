package dev.skiff.internal.spark.node;

import dev.skiff.internal.spark.Scala;
import java.util.List;
import org.apache.spark.sql.execution.SparkPlan;
import org.json4s.JValue;
import scala.Tuple2;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** Gives an operator written in Java what a Scala case class would have. It has one child. */
public abstract class PlainExec extends SparkPlan {
  protected final SparkPlan child;

  protected PlainExec(SparkPlan child) {
    this.child = child;
  }

  /** Returns the arguments of the one public constructor, through which Spark copies a node. */
  protected abstract List<Object> arguments();

  protected abstract SparkPlan withChild(SparkPlan newChild);

  @Override
  public final Seq<SparkPlan> children() {
    return Scala.seq(List.of(child));
  }

  @Override
  public final SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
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
    return other instanceof PlainExec that
        && canEqual(that)
        && arguments().equals(that.arguments());
  }

  @Override
  public final int hashCode() {
    return arguments().hashCode();
  }
}
