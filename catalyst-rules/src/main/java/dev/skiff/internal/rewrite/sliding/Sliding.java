package dev.skiff.internal.rewrite.sliding;

import dev.skiff.internal.spark.node.Mark;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.jspecify.annotations.Nullable;

/** Marks a window call for {@link SlidingWindowExec}. Its value is the call's. */
public final class Sliding extends Mark {
  private Sliding(Expression call) {
    super(call);
  }

  public static Sliding of(WindowExpression call) {
    return new Sliding(call);
  }

  /** Returns the call that a node is or marks, or null. */
  public static @Nullable WindowExpression callOf(Expression node) {
    return (node instanceof Sliding mark ? mark.marked() : node) instanceof WindowExpression call
        ? call
        : null;
  }

  @Override
  protected Expression withOperands(List<Expression> operands) {
    return new Sliding(operands.get(0));
  }

  @Override
  public String toString() {
    return "sliding(" + marked() + ")";
  }
}
