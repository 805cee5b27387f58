package dev.skiff.internal.kernel;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.Decoder;
import dev.skiff.internal.column.Kind;
import dev.skiff.internal.run.Limits;
import dev.skiff.internal.run.Run;
import dev.skiff.internal.spark.Trees;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;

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

  /** Returns what gives an expression's value for one row, as a select list of the engine would. */
  public static Function<InternalRow, Object> evaluator(
      Run run, Expression expression, List<Attribute> columns) {
    Kernel kernel = new Kernels(run, new Inputs(columns), 0, 1).compile(expression);
    List<DataType> types = columns.stream().map(Attribute::dataType).toList();
    return row -> {
      Batch batch = new Decoder(List.of(row).iterator(), types, bytes -> {}).next(1);
      return Kind.of(expression.dataType()).box(kernel.evaluate(batch), 0, expression.dataType());
    };
  }
}
