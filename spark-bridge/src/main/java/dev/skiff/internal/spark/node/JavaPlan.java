package dev.skiff.internal.spark.node;

import dev.skiff.internal.spark.Scala;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.json4s.JValue;
import scala.Tuple2;
import scala.collection.immutable.Seq;

/** A logical node written in Java, with what a Scala case class would have. */
public abstract class JavaPlan extends LogicalPlan implements JavaNode, Serializable {
  private final Seq<LogicalPlan> children;

  protected JavaPlan(LogicalPlan... children) {
    this.children = Scala.seq(List.of(children));
  }

  /** Returns the arguments of the one public constructor, through which Spark copies a node. */
  @Override
  public abstract List<Object> arguments();

  @Override
  public final Seq<LogicalPlan> children() {
    return children;
  }

  @Override
  public final scala.collection.immutable.List<Tuple2<String, JValue>> jsonFields() {
    return JavaNode.noJsonFields();
  }

  @Override
  public final boolean equals(Object other) {
    return JavaNode.equal(this, other);
  }

  @Override
  public final int hashCode() {
    return arguments().hashCode();
  }
}
