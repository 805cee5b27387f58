package dev.skiff.internal.udf.jvm;

import dev.skiff.internal.spark.node.RowPlan;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * A filter that Spark's planner neither pushes into a scan nor merges with the filters above it. It
 * takes the place of a typed filter, which those do not cross either.
 */
public final class FixedFilter extends RowPlan {
  private final Expression condition;

  public FixedFilter(Expression condition, LogicalPlan child) {
    super(child);
    this.condition = condition;
  }

  public Expression condition() {
    return condition;
  }

  @Override
  public List<Object> arguments() {
    return List.of(condition, child());
  }

  @Override
  protected LogicalPlan withChild(LogicalPlan child) {
    return new FixedFilter(condition, child);
  }

  @Override
  protected SparkPlan physical(SparkPlan input) {
    return new FilterExec(condition, input);
  }
}
