package dev.skiff.internal.spark;

import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.jspecify.annotations.Nullable;

/**
 * A comparison with a constant that is not null, whichever side the constant was written on. The
 * flags tell which values of the subject make it true.
 */
public record ConstantComparison(
    Expression subject, Literal constant, boolean below, boolean equal, boolean above) {
  /** Returns null for any other condition. */
  public static @Nullable ConstantComparison of(Expression condition) {
    boolean less = condition instanceof LessThan || condition instanceof LessThanOrEqual;
    boolean greater = condition instanceof GreaterThan || condition instanceof GreaterThanOrEqual;
    if (!(less || greater || condition instanceof EqualTo || condition instanceof EqualNullSafe)) {
      return null;
    }
    BinaryComparison sides = (BinaryComparison) condition;
    boolean equal = !(condition instanceof LessThan || condition instanceof GreaterThan);
    if (sides.right() instanceof Literal constant && constant.value() != null) {
      return new ConstantComparison(sides.left(), constant, less, equal, greater);
    }
    return sides.left() instanceof Literal constant && constant.value() != null
        ? new ConstantComparison(sides.right(), constant, greater, equal, less)
        : null;
  }

  public boolean isEquality() {
    return !below && !above;
  }
}
