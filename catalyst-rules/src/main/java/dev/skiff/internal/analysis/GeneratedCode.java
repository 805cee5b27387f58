package dev.skiff.internal.analysis;

import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Trees;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.HashExpression;
import org.apache.spark.sql.catalyst.expressions.Levenshtein;
import org.apache.spark.sql.catalyst.expressions.MakeTimestamp;
import org.apache.spark.sql.catalyst.expressions.StructsToCsv;
import org.apache.spark.sql.catalyst.expressions.TruncInstant;
import org.apache.spark.sql.types.CalendarIntervalType;
import org.apache.spark.sql.types.StructType;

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
    } else if (node instanceof HashExpression<?>) {
      return Trees.children(node).stream()
          .anyMatch(
              child -> child.dataType().existsRecursively(CalendarIntervalType.class::isInstance));
    } else if (node instanceof StructsToCsv csv) {
      return csv.child().dataType() instanceof StructType fields && fields.size() < 2;
    } else if (node instanceof TruncInstant truncation) {
      return !truncation.format().foldable();
    } else if (node instanceof org.apache.spark.sql.catalyst.expressions.Slice slice) {
      return !(Expressions.constant(slice.length()) instanceof Integer length && length < 1 << 30);
    }
    return node instanceof MakeTimestamp timestamp && !timestamp.sec().foldable();
  }
}
