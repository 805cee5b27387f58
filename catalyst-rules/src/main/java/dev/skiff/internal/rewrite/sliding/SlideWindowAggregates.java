package dev.skiff.internal.rewrite.sliding;

import dev.skiff.internal.analysis.Fallibility;
import dev.skiff.internal.rewrite.Rewrite;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Trees;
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

  /** Beside Spark's evaluator, a second pass over the rows pays only for a wide frame. */
  private static boolean gains(Window window) {
    return !Trees.hasExpression(window, Sliding.class::isInstance)
        && (!Trees.hasExpression(
                window, node -> node instanceof WindowExpression call && !matches(call, window))
            || Trees.hasExpression(
                window,
                node ->
                    node instanceof WindowExpression call
                        && matches(call, window)
                        && !WindowFrames.isNarrow(WindowFrames.of(call))));
  }

  private static boolean matches(WindowExpression call, Window window) {
    SpecifiedWindowFrame frame = WindowFrames.of(call);
    return WindowFrames.slides(frame)
        && !WindowFrames.isDistant(frame)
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
                root,
                node ->
                    node instanceof WindowExpression call && matches(call, window)
                        ? Sliding.of(call)
                        : node));
  }
}
