package dev.skiff.internal.kernel;

import dev.skiff.internal.run.Limits;
import dev.skiff.internal.run.Run;
import dev.skiff.internal.spark.Trees;
import java.time.Duration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** Asks the compiler, which is private to this package, on behalf of the manual. */
public final class KernelProbe {
  private KernelProbe() {}

  /** Returns whether an expression compiles to kernels alone. */
  public static boolean hasKernel(SparkSession spark, Expression expression) {
    try (Run run =
        new Run(spark, new Limits(1L << 30, 1L << 30, 1L << 30, Duration.ofHours(1), 1))) {
      KernelCompiler compiler =
          new KernelCompiler(
              new ExpressionContext(run, 0, 1), new Inputs(Trees.references(expression)));
      compiler.compile(expression);
      return !compiler.hasBridged();
    }
  }
}
