package dev.skiff.internal.analysis;

import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Trees;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Levenshtein;
import org.apache.spark.sql.catalyst.expressions.MakeTimestamp;
import org.apache.spark.sql.catalyst.expressions.TruncInstant;

/**
 * Knows the functions whose {@code eval} disagrees with their generated code, which is what Spark
 * runs by default. {@code FunctionSweepSuite} finds them.
 */
public final class GeneratedCode {

  private GeneratedCode() {}

  /** Whether only generated code gives Spark's answer for an expression. */
  public static boolean isNeededBy(Expression expression) {
    return Trees.exists(expression, GeneratedCode::disagrees);
  }

  private static boolean disagrees(Expression node) {
    if (node instanceof Levenshtein distance) {
      return distance.threshold().isDefined();
    } else if (node instanceof TruncInstant truncation) {
      return !truncation.format().foldable();
    } else if (node instanceof org.apache.spark.sql.catalyst.expressions.Slice slice) {
      return !(Expressions.constant(slice.length()) instanceof Integer length && length < 1 << 30);
    }
    return node instanceof MakeTimestamp timestamp && !timestamp.sec().foldable();
  }
}
