package dev.skiff.internal.operator;

import com.google.common.collect.Lists;
import dev.skiff.internal.kernel.Inputs;
import dev.skiff.internal.run.Demand;
import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.Run;
import dev.skiff.internal.run.SingleInput;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** Evaluates a select list. */
public record ProjectOperator(
    Operator child, List<Expression> expressions, List<Attribute> output, Demand demand)
    implements SingleInput {
  /** Returns exactly these of an operator's columns, in this order. */
  public static Operator columns(Operator child, List<Attribute> columns) {
    List<Attribute> present = child.output();
    boolean same = present.size() == columns.size();
    for (int i = 0; same && i < columns.size(); i++) {
      same = present.get(i).exprId().equals(columns.get(i).exprId());
    }
    return same ? child : new ProjectOperator(child, List.copyOf(columns), columns, Demand.ALL);
  }

  @Override
  public Flow open(Run run) {
    if (expressions.stream().allMatch(Attribute.class::isInstance)) {
      int[] indexes =
          new Inputs(child.output()).indexesOf(Lists.transform(expressions, Attribute.class::cast));
      return run.open(child)
          .map((batches, partition) -> batches.map(batch -> batch.project(indexes)));
    }
    List<Expression> resolved = expressions.stream().map(run.subqueries()::resolve).toList();
    return RowWise.map(run, child, resolved, demand, kernels -> kernels.project(resolved));
  }
}
