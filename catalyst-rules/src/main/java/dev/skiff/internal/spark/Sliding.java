package dev.skiff.internal.spark;

import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Marks a window call for {@link SlidingWindowExec}. Its value is the call's. */
public final class Sliding extends JavaExpression {
  private Sliding(Expression call) {
    super(List.of(call), "");
  }

  public static Sliding of(WindowExpression call) {
    return new Sliding(call);
  }

  /** Returns the call that a node is or marks, or null. */
  public static @Nullable WindowExpression callOf(Expression node) {
    return (node instanceof Sliding mark ? mark.operand() : node) instanceof WindowExpression call
        ? call
        : null;
  }

  private Expression operand() {
    return operands().get(0);
  }

  @Override
  public DataType dataType() {
    return operand().dataType();
  }

  @Override
  public boolean nullable() {
    return operand().nullable();
  }

  @Override
  public @Nullable Object eval(InternalRow row) {
    return operand().eval(row);
  }

  @Override
  protected String generate(JavaSource source, String isNull, String value) {
    JavaSource.Operand result = source.compute(operand());
    return String.format(
        "%s\n%s = %s;\n%s = %s;\n", result.code(), isNull, result.isNull(), value, result.value());
  }

  @Override
  protected Expression withOperands(List<Expression> operands) {
    return new Sliding(operands.get(0));
  }

  @Override
  public String toString() {
    return "sliding(" + operand() + ")";
  }
}
