package dev.skiff.internal.operator.window;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.DoubleVector;
import dev.skiff.internal.column.LongVector;
import dev.skiff.internal.column.Vector;
import dev.skiff.internal.rewrite.sliding.WindowFrames;
import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SpecialFrameBoundary;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.types.DecimalType;

/**
 * Finds each row's frame, whose ends are counted in rows, or follow the values of the order key.
 */
final class Frame {
  private final SpecifiedWindowFrame frame;
  private final List<SortOrder> order;

  /** For an end with an offset in a RANGE: the key, and the value at which the end lies. */
  private final List<Expression> columns = new ArrayList<>();

  /** Finds an end for each row of a partition in turn, given where it was for the row before. */
  private interface End {
    int find(int row, int previous, int limit);
  }

  private Frame(SpecifiedWindowFrame frame, List<SortOrder> order) {
    this.frame = frame;
    this.order = order;
    for (Expression end : List.of(frame.lower(), frame.upper())) {
      if (isByValue(end)) {
        columns.add(order.get(0).child());
        columns.add(WindowFrames.value(order.get(0), end).orElseThrow());
      }
    }
  }

  static Optional<Frame> of(WindowExpression call) {
    SpecifiedWindowFrame frame = WindowFrames.of(call);
    List<SortOrder> order = Scala.list(call.windowSpec().orderSpec());
    // An end may lie beyond a decimal's precision, where no column could hold it.
    return WindowFrames.isUnderstood(frame, order)
        ? Optional.of(new Frame(frame, order))
            .filter(
                found ->
                    found.columns.stream()
                        .noneMatch(column -> column.dataType() instanceof DecimalType))
        : Optional.empty();
  }

  private boolean isByValue(Expression end) {
    return WindowFrames.isRange(frame) && !(end instanceof SpecialFrameBoundary);
  }

  /** Returns the expressions whose values {@link #spans} needs. */
  List<Expression> columns() {
    return columns;
  }

  /** The frame's {@link #columns} are the last of the batch. */
  Spans spans(Batch batch, Peers peers) {
    End lower = end(frame.lower(), 0, batch, batch.width() - columns.size(), peers);
    End upper = end(frame.upper(), 1, batch, batch.width() - 2, peers);
    Spans spans = new Spans(peers.size());
    for (int row = 0, from = 0, to = 0; row < peers.size(); row++) {
      if (peers.position(row) == 0) {
        from = row;
        to = row;
      }
      to = upper.find(row, to, peers.partitionEnd()[row]);
      from = lower.find(row, from, to);
      spans.from[row] = from;
      spans.to[row] = to;
    }
    return spans;
  }

  /** {@code past} is 1 for an upper end, which lies after the rows that it names, and else 0. */
  private End end(Expression end, int past, Batch batch, int column, Peers peers) {
    if (WindowFrames.isUnbounded(end)) {
      return (row, previous, limit) -> past == 1 ? limit : previous;
    } else if (isByValue(end)) {
      Vector keys = batch.column(column);
      Vector bounds = batch.column(column + 1);
      int direction = order.get(0).isAscending() ? 1 : -1;
      int nullSide = Expressions.nullsFirst(order.get(0)) ? -1 : 1;
      return (row, previous, limit) -> {
        int next = previous;
        while (next < limit
            && (keys.isNull(next) || bounds.isNull(row)
                    ? nullSide * Boolean.compare(keys.isNull(next), bounds.isNull(row))
                    : direction * Long.compare(rank(keys, next), rank(bounds, row)))
                < past) {
          next++;
        }
        return next;
      };
    } else if (WindowFrames.isRange(frame)) {
      int[] ties = past == 1 ? peers.tieEnd() : peers.tieStart();
      return (row, previous, limit) -> Math.min(limit, ties[row]);
    }
    long offset = (long) WindowFrames.rows(end).orElseThrow() + past;
    return (row, previous, limit) -> (int) Math.max(previous, Math.min(limit, row + offset));
  }

  private static long rank(Vector vector, int row) {
    return vector instanceof DoubleVector doubles
        ? DoubleVector.ordinal(doubles.values[row])
        : ((LongVector) vector).values[row];
  }
}
