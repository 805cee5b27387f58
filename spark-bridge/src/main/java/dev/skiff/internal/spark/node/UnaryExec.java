package dev.skiff.internal.spark.node;

import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.IndexedSeq;

/** An operator that has one child. */
public abstract class UnaryExec extends JavaExec {
  protected final SparkPlan child;

  protected UnaryExec(SparkPlan child) {
    super(child);
    this.child = child;
  }

  protected abstract SparkPlan withChild(SparkPlan newChild);

  @Override
  public final SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return withChild(children.head());
  }
}
