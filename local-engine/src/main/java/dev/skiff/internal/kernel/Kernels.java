package dev.skiff.internal.kernel;

import dev.skiff.internal.analysis.UserCode;
import dev.skiff.internal.column.Batch;
import dev.skiff.internal.run.Run;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/** Compiles expressions for one split. */
public final class Kernels {
  private final Inputs inputs;
  private final ExpressionContext context;

  /** Nondeterministic expressions are seeded for {@code partition}, and user code is told of it. */
  public Kernels(Run run, Inputs inputs, int partition, int partitions) {
    this.inputs = inputs;
    context = new ExpressionContext(run, partition, partitions);
  }

  /** Compiles an expression that has no subquery. */
  public Kernel compile(Expression expression) {
    return new KernelCompiler(context, inputs).compile(expression);
  }

  /** Compiles a WHERE clause, whose conjuncts each see only the rows that passed those before. */
  public UnaryOperator<Batch> filter(Expression condition) {
    return new Conjuncts(new KernelCompiler(context, inputs), condition);
  }

  /** Compiles a select list. Columns that only pass through stay lazy. */
  public UnaryOperator<Batch> project(List<? extends Expression> expressions) {
    return new SelectList(context, inputs, expressions);
  }

  /**
   * Returns a private, seeded copy of an expression, which reads a {@link RowView} of the input.
   */
  public Expression bind(Expression expression) {
    return context.bind(expression, inputs);
  }

  /** Returns a private, seeded copy of an expression, for code of Spark's that binds it itself. */
  public Expression copy(Expression expression) {
    return context.copy(expression);
  }

  /** Returns what gives the values of a bound expression. It generates a class once that pays. */
  public Function<InternalRow, @Nullable Object> evaluator(Expression bound) {
    return new AdaptiveEvaluator(context, bound);
  }

  /** Runs work that evaluates a bound expression. Whatever it throws is a data error. */
  public <T> T foreign(Expression bound, Supplier<T> work) {
    return context.call(UserCode.isIn(bound), work);
  }
}
