package dev.skiff.internal.spark.node;

import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** A note on an expression, which has that expression's value. Its class says what is noted. */
public abstract class Mark extends JavaExpression {
  protected Mark(Expression marked) {
    super(List.of(marked), "");
  }

  protected final Expression marked() {
    return operands().get(0);
  }

  @Override
  public final DataType dataType() {
    return marked().dataType();
  }

  @Override
  public final boolean nullable() {
    return marked().nullable();
  }

  @Override
  public final @Nullable Object eval(InternalRow row) {
    return marked().eval(row);
  }

  @Override
  protected final String generate(JavaSource source, String isNull, String value) {
    JavaSource.Operand result = source.compute(marked());
    return String.format(
        "%s\n%s = %s;\n%s = %s;\n", result.code(), isNull, result.isNull(), value, result.value());
  }
}
