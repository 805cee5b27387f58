package dev.skiff.internal.kernel;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.DoubleVector;
import dev.skiff.internal.column.Kind;
import dev.skiff.internal.column.LongVector;
import dev.skiff.internal.column.Vector;
import dev.skiff.internal.run.Run;
import dev.skiff.internal.spark.Evaluation;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.UserDefinedType;

/**
 * Evaluates an expression with the class that Spark generates for it. That pays only over many
 * rows. It belongs to one thread.
 */
final class CompiledBridge {
  private final UnaryOperator<InternalRow> projection;

  private final Kind kind;

  CompiledBridge(Expression bound) {
    projection = Evaluation.compile(bound);
    kind = Kind.of(bound.dataType());
  }

  /**
   * Whether the type's values are primitives. For others, making the value costs more than
   * interpreting.
   */
  static boolean suits(DataType type) {
    Kind kind = Kind.of(type);
    return !(type instanceof UserDefinedType<?>)
        && (kind == Kind.BOOLEAN || kind == Kind.INT || kind == Kind.LONG || kind == Kind.DOUBLE);
  }

  Vector evaluate(Run run, RowView view, Batch batch) {
    boolean[] nulls = new boolean[batch.size];
    boolean anyNull = false;
    long[] longs = new long[kind == Kind.DOUBLE ? 0 : batch.size];
    double[] doubles = new double[kind == Kind.DOUBLE ? batch.size : 0];
    for (int row = 0; row < batch.size; row++) {
      run.throwIfStopped();
      InternalRow result = projection.apply(view.at(batch, row));
      if (result.isNullAt(0)) {
        nulls[row] = true;
        anyNull = true;
      } else if (kind == Kind.DOUBLE) {
        doubles[row] = result.getDouble(0);
      } else {
        longs[row] =
            kind == Kind.LONG
                ? result.getLong(0)
                : kind == Kind.INT ? result.getInt(0) : result.getBoolean(0) ? 1 : 0;
      }
    }
    return kind == Kind.DOUBLE
        ? new DoubleVector(doubles, anyNull ? nulls : null)
        : new LongVector(longs, anyNull ? nulls : null);
  }
}
