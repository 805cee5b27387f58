package dev.skiff.internal.route;

import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.node.JavaExec;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.plans.QueryPlan;
import org.apache.spark.sql.execution.ExplainUtils;
import org.apache.spark.sql.execution.LeafExecNode;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * An operator that stands for a whole plan. Being a leaf with no subquery expressions keeps
 * adaptive execution, exchanges and code generation away.
 */
abstract class SkiffLeaf extends JavaExec implements LeafExecNode {
  private final Seq<Attribute> output;

  SkiffLeaf(Seq<Attribute> output) {
    this.output = output;
  }

  /** Returns what {@code explain} shows below it. */
  abstract List<? extends QueryPlan<?>> shown();

  @Override
  @SuppressWarnings({"rawtypes", "unchecked"}) // Java finds the two that it overrides at odds.
  public final Seq innerChildren() {
    return Scala.seq(shown());
  }

  /** Spark looks among a plan's subqueries too for the metrics of {@code observe}. */
  @Override
  public final Seq<SparkPlan> subqueries() {
    return Scala.seq(observers());
  }

  @Override
  public final void resetMetrics() {
    observers().forEach(SparkPlan::resetMetrics);
  }

  List<SparkPlan> observers() {
    return List.of();
  }

  @Override
  public final Seq<Attribute> output() {
    return output;
  }

  @Override
  public final scala.collection.Iterator<Object> stringArgs() {
    return Scala.<Object>seq(List.of(output)).iterator();
  }

  @Override
  public final AttributeSet producedAttributes() {
    return outputSet();
  }

  @Override
  public final String verboseStringWithOperatorId() {
    // Under Scala 2.12 the trait's own method needs an accessor that only scalac writes.
    return "\n%s\n%s\nArguments: %s\n"
        .formatted(
            formattedNodeName(),
            ExplainUtils.generateFieldString("Output", output),
            argString(conf().maxToStringFields()));
  }

  @Override
  public final SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return this;
  }
}
