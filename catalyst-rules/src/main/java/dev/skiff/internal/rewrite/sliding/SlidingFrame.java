package dev.skiff.internal.rewrite.sliding;

import dev.skiff.internal.spark.Evaluation;
import dev.skiff.internal.spark.Scala;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BaseOrdering;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * Moves one frame along a partition, with the calls that share it. It tests the ends just when
 * Spark would, since computing one can overflow.
 */
final class SlidingFrame {
  private record Call(UnsafeProjection arguments, Slider slider, int ordinal) {}

  /** Tells whether a row, some rows after the current one, lies before, at or after an end. */
  private interface End {
    int compare(InternalRow row, long distance, InternalRow current);
  }

  private final End lower;
  private final @Nullable End upper;
  private final Call[] calls;
  private long start;
  private long end;

  /** The calls' results go to consecutive fields from {@code ordinal} on. */
  SlidingFrame(
      SpecifiedWindowFrame frame,
      Seq<SortOrder> order,
      Seq<Attribute> input,
      List<WindowExpression> expressions,
      int ordinal) {
    lower = ordering(frame, frame.lower(), order, input);
    upper =
        WindowFrames.isUnbounded(frame.upper())
            ? null
            : ordering(frame, frame.upper(), order, input);
    calls = new Call[expressions.size()];
    for (int i = 0; i < calls.length; i++) {
      SlidingFunction function = SlidingFunction.of(expressions.get(i)).orElseThrow();
      calls[i] =
          new Call(
              UnsafeProjection.create(Scala.seq(function.arguments()), input),
              function.newSlider(function.newStockAggregate()),
              ordinal + i);
    }
  }

  private static End ordering(
      SpecifiedWindowFrame frame, Expression end, Seq<SortOrder> order, Seq<Attribute> input) {
    if (!WindowFrames.isRange(frame)) {
      long offset = WindowFrames.rows(end).orElseThrow();
      return (row, distance, current) -> Long.compare(distance, offset);
    } else if (WindowFrames.isCurrentRow(end)) {
      BaseOrdering rows = RowOrdering.create(order, input);
      return (row, distance, current) -> rows.compare(row, current);
    }
    SortOrder key = order.head();
    SortOrder first =
        new SortOrder(
            new BoundReference(0, key.dataType(), key.nullable()),
            key.direction(),
            key.nullOrdering(),
            Scala.seq(List.of()));
    BaseOrdering values = RowOrdering.create(Scala.seq(List.of(first)), Scala.seq(List.of()));
    UnaryOperator<InternalRow> keyOf = Evaluation.projection(key.child(), input);
    UnaryOperator<InternalRow> endOf =
        Evaluation.projection(WindowFrames.value(key, end).orElseThrow(), input);
    return (row, distance, current) -> values.compare(keyOf.apply(row), endOf.apply(current));
  }

  /** Returns the position of the first row that the frame may still read. */
  long start() {
    return start;
  }

  void restart(long position) {
    start = position;
    end = position;
  }

  void write(RowRing ring, InternalRow current, long position, InternalRow results) {
    while (start < end
        && lower.compare(Objects.requireNonNull(ring.get(start)), start - position, current) < 0) {
      start++;
    }
    for (InternalRow row = ring.get(end); row != null; row = ring.get(++end)) {
      if (upper != null && upper.compare(row, end - position, current) > 0) {
        break;
      } else if (lower.compare(row, end - position, current) < 0) {
        start++;
      } else {
        for (Call call : calls) {
          call.slider.add(end, call.arguments.apply(row));
        }
      }
    }
    for (Call call : calls) {
      call.slider.dropBefore(start);
      call.slider.write(results, call.ordinal);
    }
  }
}
