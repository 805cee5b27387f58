package dev.skiff.internal.window;

import dev.skiff.internal.aggregate.Accumulator;
import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.Vector;
import dev.skiff.internal.run.Run;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongConsumer;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.RangeFrame$;
import org.apache.spark.sql.catalyst.expressions.SpecialFrameBoundary;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.UnboundedFollowing$;
import org.apache.spark.sql.catalyst.expressions.UnboundedPreceding$;

/**
 * A frame whose ends are counted in rows, or are the current row's ties, or are unbounded.
 *
 * @param ties whether an offset of zero takes in the current row's ties, as in RANGE
 */
record Frame(long lower, long upper, boolean ties) {
  private static final long UNBOUNDED = 1L << 40;

  static Optional<Frame> of(SpecifiedWindowFrame frame) {
    boolean ties = frame.frameType() == RangeFrame$.MODULE$;
    OptionalLong lower = offset(frame.lower(), ties);
    OptionalLong upper = offset(frame.upper(), ties);
    return lower.isPresent() && upper.isPresent()
        ? Optional.of(new Frame(lower.getAsLong(), upper.getAsLong(), ties))
        : Optional.empty();
  }

  private static OptionalLong offset(Expression bound, boolean ties) {
    if (bound instanceof SpecialFrameBoundary) {
      return OptionalLong.of(
          bound == UnboundedPreceding$.MODULE$
              ? -UNBOUNDED
              : bound == UnboundedFollowing$.MODULE$ ? UNBOUNDED : 0);
    }
    return !ties && bound instanceof Literal literal && literal.value() instanceof Integer rows
        ? OptionalLong.of(rows)
        : OptionalLong.empty();
  }

  /**
   * Aggregates each row's frame, adding values in Spark's order. Each distinct frame is a group of
   * the accumulator, and one that only grew starts from a copy of the one before.
   */
  Vector aggregate(Run run, Accumulator accumulator, Batch arguments, Peers peers) {
    int[] frameOfRow = new int[peers.size()];
    int[] groups = new int[peers.size()];
    LongConsumer gauge = run.gauge();
    int frames = 0;
    int lastFrom = -1;
    int lastTo = -1;
    for (int row = 0; row < peers.size(); row++) {
      int from = clamp(ties && lower == 0 ? peers.tieStart()[row] : row + lower, peers, row);
      int to =
          Math.max(
              from, clamp(ties && upper == 0 ? peers.tieEnd()[row] : row + upper + 1, peers, row));
      if (from != lastFrom || to != lastTo) {
        accumulator.grow(++frames);
        boolean grew = from == lastFrom && to > lastTo;
        if (grew) {
          accumulator.copy(frames - 1, frames - 2);
        }
        Arrays.fill(groups, grew ? lastTo : from, to, frames - 1);
        accumulator.add(groups, arguments, grew ? lastTo : from, to);
        lastFrom = from;
        lastTo = to;
      }
      frameOfRow[row] = frames - 1;
      if (row % 1024 == 0) {
        run.checkpoint();
        gauge.accept(accumulator.bytes());
      }
    }
    return accumulator.result().gather(frameOfRow, frameOfRow.length);
  }

  private static int clamp(long position, Peers peers, int row) {
    return (int)
        Math.max(peers.partitionStart()[row], Math.min(peers.partitionEnd()[row], position));
  }
}
