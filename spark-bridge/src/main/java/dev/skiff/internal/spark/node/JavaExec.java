package dev.skiff.internal.spark.node;

import dev.skiff.internal.spark.Scala;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.execution.SparkPlan;
import org.json4s.JValue;
import scala.Tuple2;
import scala.collection.immutable.Seq;

/** An operator written in Java, with what a Scala case class would have. */
public abstract class JavaExec extends SparkPlan implements JavaNode, Serializable {
  private final Seq<SparkPlan> children;

  protected JavaExec(SparkPlan... children) {
    this.children = Scala.seq(List.of(children));
  }

  /** Returns the arguments of the one public constructor, through which Spark copies a node. */
  @Override
  public abstract List<Object> arguments();

  @Override
  public final Seq<SparkPlan> children() {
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
