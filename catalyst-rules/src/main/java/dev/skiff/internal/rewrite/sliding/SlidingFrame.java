package dev.skiff.internal.rewrite.sliding;

import com.google.common.base.Suppliers;
import dev.skiff.internal.spark.Evaluation;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.task.TaskMemory;
import java.time.DateTimeException;
import java.util.List;
import java.util.function.Supplier;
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
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.execution.ExternalAppendOnlyUnsafeRowArray;
import org.apache.spark.sql.execution.window.WindowFunctionFrame;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * Moves one frame along a buffered partition, a block of rows ahead of the results that are asked
 * for. It tests the ends just when Spark would, since computing one can overflow.
 *
 * <p>Spark's own frame takes the partition over if the task has no memory for the sliders, or if a
 * row fails. So an error comes with its own row, which a LIMIT may never reach.
 */
final class SlidingFrame {
  /** Blocks start small, since a LIMIT may want only a few of some very wide frames. */
  private static final int FIRST_BLOCK = 4;

  private static final class Call {
    final SlidingFunction function;
    final UnsafeProjection arguments;
    final StockAggregate stock;
    Slider slider;
    @Nullable Object[] results = {};

    Call(WindowExpression call, Seq<Attribute> input) {
      function = SlidingFunction.of(call).orElseThrow();
      arguments = UnsafeProjection.create(Scala.seq(function.arguments()), input);
      stock = function.newStockAggregate();
      slider = function.newSlider(stock);
    }
  }

  /** Tells whether a row, some rows after the current one, lies before, at or after an end. */
  private interface End {
    int compare(InternalRow row, long distance, InternalRow current);
  }

  /** A place in the partition. One that only counts rows does not read them. */
  private static final class Cursor {
    private final scala.collection.@Nullable Iterator<UnsafeRow> rows;
    InternalRow row = InternalRow.empty();
    int position = -1;

    Cursor(ExternalAppendOnlyUnsafeRowArray partition, boolean reads) {
      rows = reads ? partition.generateIterator() : null;
      advance();
    }

    void advance() {
      position++;
      if (rows != null && rows.hasNext()) {
        row = rows.next();
      }
    }
  }

  private final End lower;
  private final @Nullable End upper;
  private final boolean byValue;
  private final Call[] calls;
  private final InternalRow target;
  private final int ordinal;
  private final Supplier<WindowFunctionFrame> sparks;
  private final TaskMemory memory = new TaskMemory();
  private int block = FIRST_BLOCK;

  /** The calls' results go to consecutive fields of the target, from {@code ordinal} on. */
  SlidingFrame(
      List<WindowExpression> expressions,
      Seq<Attribute> input,
      InternalRow target,
      int ordinal,
      Supplier<WindowFunctionFrame> sparks) {
    SpecifiedWindowFrame frame = WindowFrames.of(expressions.get(0));
    Seq<SortOrder> order = expressions.get(0).windowSpec().orderSpec();
    lower = ordering(frame, frame.lower(), order, input);
    upper =
        WindowFrames.isUnbounded(frame.upper())
            ? null
            : ordering(frame, frame.upper(), order, input);
    byValue = WindowFrames.isRange(frame);
    calls = expressions.stream().map(call -> new Call(call, input)).toArray(Call[]::new);
    this.target = target;
    this.ordinal = ordinal;
    this.sparks = Suppliers.memoize(sparks::get);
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

  /** Starts on a partition. */
  SlidingRows.Frame over(ExternalAppendOnlyUnsafeRowArray partition, int length) {
    for (Call call : calls) {
      call.slider.dropBefore(Long.MAX_VALUE);
    }
    return new Pass(partition, length);
  }

  private final class Pass implements SlidingRows.Frame {
    private final ExternalAppendOnlyUnsafeRowArray partition;
    private final int length;
    private final Cursor current;
    private final Cursor start;
    private final Cursor end;
    private int blockStart;
    private boolean onSpark;

    Pass(ExternalAppendOnlyUnsafeRowArray partition, int length) {
      this.partition = partition;
      this.length = length;
      current = new Cursor(partition, byValue);
      start = new Cursor(partition, byValue);
      end = new Cursor(partition, true);
    }

    @Override
    public void write(int index, InternalRow row) {
      if (!onSpark && index == current.position && !tryBlock()) {
        handOver(index);
      }
      if (onSpark) {
        sparks.get().write(index, row);
        return;
      }
      for (int i = 0; i < calls.length; i++) {
        Object result = calls[i].results[index - blockStart];
        if (result == null) {
          target.setNullAt(ordinal + i);
        } else {
          target.update(ordinal + i, result);
        }
      }
    }

    private boolean tryBlock() {
      try {
        return computeBlock();
      } catch (ArithmeticException | DateTimeException e) {
        return false;
      }
    }

    private boolean computeBlock() {
      blockStart = current.position;
      for (int left = Math.min(block, length - blockStart); left > 0; left--, current.advance()) {
        if (!move()) {
          return false;
        }
        for (Call call : calls) {
          call.slider.dropBefore(start.position);
          call.slider.mark();
        }
      }
      for (Call call : calls) {
        call.results = call.slider.take();
      }
      block = Math.min(Slider.BLOCK, 2 * block);
      return fits();
    }

    private boolean move() {
      while (start.position < end.position && compare(lower, start) < 0) {
        start.advance();
      }
      for (; end.position < length && (upper == null || compare(upper, end) <= 0); end.advance()) {
        if (compare(lower, end) < 0) {
          start.advance();
        } else {
          for (Call call : calls) {
            call.slider.add(end.position, call.arguments.apply(end.row));
          }
          if (!fits()) {
            return false;
          }
        }
      }
      return true;
    }

    private int compare(End bound, Cursor cursor) {
      return bound.compare(cursor.row, cursor.position - current.position, current.row);
    }

    private boolean fits() {
      long bytes = 0;
      for (Call call : calls) {
        bytes += call.slider.bytes();
      }
      return memory.covers(bytes);
    }

    /** Spark's frame must see each row from the first. */
    private void handOver(int index) {
      onSpark = true;
      for (Call call : calls) {
        call.slider = call.function.newSlider(call.stock);
      }
      memory.release();
      sparks.get().prepare(partition);
      for (Cursor seen = new Cursor(partition, true); seen.position < index; seen.advance()) {
        sparks.get().write(seen.position, seen.row);
      }
    }
  }
}
