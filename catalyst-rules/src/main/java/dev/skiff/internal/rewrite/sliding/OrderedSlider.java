package dev.skiff.internal.rewrite.sliding;

import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * A floating-point aggregate, whose bits depend on the order of its operations. So each frame is
 * computed from its first row to its last, as in Spark, but the frames of a block side by side.
 *
 * <p>Each frame has a lane, which is a place in some arrays of state. The frames that hold a row
 * are neighbours, so one loop over a range of lanes adds the row to all of them. The JIT compiles
 * such a loop to vector instructions while it stays small and uses one index for all its arrays.
 */
abstract class OrderedSlider extends Slider {
  /** By argument, the values of all rows that the frame or a lane still holds. */
  final double[][] values;

  /** The frame is the rows from {@code head} until {@code tail}. */
  int head;

  private int tail;
  private final int[] from = new int[BLOCK];
  private final int[] to = new int[BLOCK];
  private final int[] slots = new int[BLOCK];
  private int lanes;

  OrderedSlider(int arity) {
    super(arity);
    values = new double[arity][16];
  }

  /** Gives the first lanes the state of no rows. */
  abstract void clear(int count);

  /** Adds a row to a range of lanes. */
  abstract void update(int row, int firstLane, int endLane);

  /** Returns the result of a lane, which has had one or more rows from {@code firstRow} on. */
  abstract @Nullable Object result(int lane, int firstRow, int rows);

  @Override
  void push(InternalRow arguments) {
    for (int i = 0; i < values.length; i++) {
      if (tail == values[i].length) {
        values[i] = Arrays.copyOf(values[i], Math.multiplyExact(2, tail));
      }
      values[i][tail] = arguments.getDouble(i);
    }
    tail++;
  }

  @Override
  void pop() {
    head++;
  }

  @Override
  void evaluate(int slot) {
    if (head == tail) {
      results[slot] = null;
    } else {
      from[lanes] = head;
      to[lanes] = tail;
      slots[lanes++] = slot;
    }
  }

  @Override
  final void finish() {
    clear(lanes);
    for (int first = 0, end = 0, row = 0; first < lanes; ) {
      row = Math.max(row, from[first]);
      while (end < lanes && from[end] <= row) {
        end++;
      }
      update(row++, first, end);
      for (; first < end && to[first] == row; first++) {
        results[slots[first]] = result(first, from[first], row - from[first]);
      }
    }
    lanes = 0;
    if (head > tail / 2) {
      for (double[] column : values) {
        System.arraycopy(column, head, column, 0, tail - head);
      }
      tail -= head;
      head = 0;
    }
  }

  @Override
  final long valueBytes() {
    return 3L * Double.BYTES * values.length * tail;
  }
}
