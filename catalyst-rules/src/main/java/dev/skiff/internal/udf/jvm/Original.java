package dev.skiff.internal.udf.jvm;

import dev.skiff.internal.spark.JavaExpression;
import dev.skiff.internal.spark.JavaSource;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Marks a call that stands behind a guard, so that it is not translated again. */
public final class Original extends JavaExpression {
  public Original(Expression call) {
    super(List.of(call), true);
  }

  private Expression call() {
    return operands().get(0);
  }

  @Override
  public DataType dataType() {
    return call().dataType();
  }

  @Override
  public boolean nullable() {
    return call().nullable();
  }

  @Override
  public @Nullable Object eval(InternalRow row) {
    return call().eval(row);
  }

  @Override
  protected String generate(JavaSource source, String isNull, String value) {
    JavaSource.Operand result = source.compute(call());
    return String.format(
        "%s\n%s = %s;\n%s = %s;\n", result.code(), isNull, result.isNull(), value, result.value());
  }

  @Override
  protected Expression withOperands(List<Expression> operands) {
    return new Original(operands.get(0));
  }

  @Override
  public String toString() {
    return call().toString();
  }
}
