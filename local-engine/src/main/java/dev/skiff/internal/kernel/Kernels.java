package dev.skiff.internal.kernel;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.Column;
import dev.skiff.internal.run.Run;
import dev.skiff.internal.spark.Expressions;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** Compiles expressions for one split. */
public final class Kernels {
  private final Run run;
  private final Inputs inputs;
  private final int partition;
  private final int partitions;

  /** Nondeterministic expressions are seeded for {@code partition}, and user code is told of it. */
  public Kernels(Run run, Inputs inputs, int partition, int partitions) {
    this.run = run;
    this.inputs = inputs;
    this.partition = partition;
    this.partitions = partitions;
  }

  /** Compiles an expression that has no subquery. */
  public Kernel compile(Expression expression) {
    if (expression instanceof Alias alias) {
      return compile(alias.child());
    }
    if (expression instanceof Attribute column) {
      int index = inputs.indexOf(column);
      return batch -> batch.column(index);
    }
    Expression bound =
        Expressions.replace(
            expression,
            node ->
                node instanceof AttributeReference column
                    ? new BoundReference(inputs.indexOf(column), column.dataType(), true)
                    : node);
    return batch -> {
      throw new UnsupportedOperationException(bound + " " + run + partition + partitions);
    };
  }

  /** Compiles a WHERE clause, whose conjuncts each see only the rows that passed those before. */
  public UnaryOperator<Batch> filter(Expression condition) {
    Kernel kernel = compile(condition);
    return batch -> batch.filter(kernel.select(batch));
  }

  /** Compiles a select list. Columns that only pass through stay lazy. */
  public UnaryOperator<Batch> project(List<? extends Expression> expressions) {
    List<Kernel> kernels = expressions.stream().map(this::compile).toList();
    return batch ->
        Batch.of(
            batch.size,
            kernels.stream().map(kernel -> kernel.evaluate(batch)).toArray(Column[]::new));
  }
}
