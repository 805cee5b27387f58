package dev.skiff.internal.udf.jvm;

import dev.skiff.internal.spark.node.Mark;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** Marks a call that stands behind a guard, so that it is not translated again. */
public final class Original extends Mark {
  public Original(Expression call) {
    super(call);
  }

  @Override
  protected Expression withOperands(List<Expression> operands) {
    return new Original(operands.get(0));
  }

  @Override
  public String toString() {
    return marked().toString();
  }
}
