package dev.skiff.internal.kernel;

import dev.skiff.internal.analysis.UserCode;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/**
 * Interprets an expression whose rows may each be costly, until that has taken as long as compiling
 * it would.
 */
final class AdaptiveEvaluator implements Function<InternalRow, @Nullable Object> {
  private static final long NANOS_WORTH_COMPILING = 20_000_000;

  private final ExpressionContext context;
  private final Expression bound;
  private Function<InternalRow, @Nullable Object> function;
  private boolean settled;
  private long nanos;

  AdaptiveEvaluator(ExpressionContext context, Expression bound) {
    this.context = context;
    this.bound = bound;
    function = context.evaluator(bound);
    settled = bound.children().isEmpty() || !bound.deterministic() || UserCode.isIn(bound);
  }

  @Override
  public @Nullable Object apply(InternalRow row) {
    if (settled) {
      return function.apply(row);
    }
    long started = System.nanoTime();
    Object value = function.apply(row);
    nanos += System.nanoTime() - started;
    if (nanos > NANOS_WORTH_COMPILING) {
      function = context.compile(bound);
      settled = true;
    }
    return value;
  }
}
