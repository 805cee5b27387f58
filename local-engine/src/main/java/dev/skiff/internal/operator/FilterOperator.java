package dev.skiff.internal.operator;

import dev.skiff.internal.run.Demand;
import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.RowOperator;
import dev.skiff.internal.run.Run;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** Keeps the rows for which a condition is true. {@code demand} is that on its input. */
public record FilterOperator(Operator child, Expression condition, Demand demand)
    implements RowOperator {

  @Override
  public Flow open(Run run) {
    Expression resolved = run.subqueries().resolve(condition);
    return RowWise.map(run, child, List.of(resolved), demand, kernels -> kernels.filter(resolved));
  }
}
