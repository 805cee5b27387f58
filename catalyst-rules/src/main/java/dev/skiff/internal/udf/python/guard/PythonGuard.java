package dev.skiff.internal.udf.python.guard;

import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.node.RowPlan;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;

/**
 * Stands above translated Python UDFs. In each row that has failed their guard, it replaces their
 * results by those of the original functions. Rows keep their order.
 */
public final class PythonGuard extends RowPlan {
  private final Attribute failed;
  private final Seq<Expression> inputs;
  private final Seq<Attribute> results;
  private final PythonStep original;

  /**
   * @param inputs a value for each column that the original step reads
   * @param results the child's columns that the original step also gives
   */
  public PythonGuard(
      Attribute failed,
      Seq<Expression> inputs,
      Seq<Attribute> results,
      PythonStep original,
      LogicalPlan child) {
    super(child);
    this.failed = failed;
    this.inputs = inputs;
    this.results = results;
    this.original = original;
  }

  public static PythonGuard of(
      Attribute failed,
      List<Expression> inputs,
      List<Attribute> results,
      PythonStep original,
      LogicalPlan child) {
    return new PythonGuard(failed, Scala.seq(inputs), Scala.seq(results), original, child);
  }

  public Attribute failed() {
    return failed;
  }

  public PythonStep original() {
    return original;
  }

  /** Plans the original step. Call outside a task. */
  public GuardPlan repairs(SparkSession session) {
    return GuardPlan.of(session, failed, inputs, results, original, output());
  }

  @Override
  public List<Object> arguments() {
    return List.of(failed, inputs, results, original, child());
  }

  @Override
  protected LogicalPlan withChild(LogicalPlan child) {
    return new PythonGuard(failed, inputs, results, original, child);
  }

  @Override
  protected SparkPlan physical(SparkPlan input) {
    return new PythonGuardExec(failed, inputs, results, original, input);
  }
}
