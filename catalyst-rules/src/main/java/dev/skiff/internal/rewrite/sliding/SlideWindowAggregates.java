package dev.skiff.internal.rewrite.sliding;

import dev.skiff.internal.analysis.Fallibility;
import dev.skiff.internal.rewrite.Rewrite;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Trees;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/**
 * Has a sliding frame updated from row to row, where Spark would aggregate it anew.
 *
 * <pre>
 * avg(x) OVER (... ROWS 999 PRECEDING)   →   sliding(avg(x) OVER (... ROWS 999 PRECEDING))
 * </pre>
 *
 * <p>The mark only picks the operator, which finds each frame as Spark does. It reads all of a
 * row's arguments, so one that can fail would be wrong: Spark skips {@code y} in {@code count(x,
 * y)} where {@code x} is null.
 */
public final class SlideWindowAggregates implements Rewrite {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return Trees.rewriteUp(
        plan,
        node -> node.containsPattern(TreePattern.WINDOW()),
        node -> node instanceof Window window && gains(window) ? rewrite(window) : node);
  }

  private static boolean gains(Window window) {
    return !Trees.hasExpression(window, Sliding.class::isInstance)
        && Trees.hasExpression(window, node -> slides(node, window));
  }

  /** The calls over one frame share it, so either all of them slide or none does. */
  private static boolean slides(Expression node, Window window) {
    return node instanceof WindowExpression call
        && matches(call, window)
        && !Trees.hasExpression(
            window,
            other ->
                other instanceof WindowExpression sibling
                    && WindowFrames.of(sibling).equals(WindowFrames.of(call))
                    && !matches(sibling, window));
  }

  private static boolean matches(WindowExpression call, Window window) {
    SpecifiedWindowFrame frame = WindowFrames.of(call);
    return WindowFrames.slides(frame)
        && SlidingFunction.of(call)
            .filter(function -> function.arguments().stream().allMatch(Fallibility::isSafe))
            .isPresent()
        && WindowFrames.isUnderstood(frame, Scala.list(window.orderSpec()));
  }

  private static LogicalPlan rewrite(Window window) {
    return Trees.mapExpressions(
        window,
        root ->
            Trees.replace(
                root, node -> slides(node, window) ? Sliding.of((WindowExpression) node) : node));
  }
}
