package dev.skiff.internal.rewrite.sliding;

import org.apache.spark.sql.catalyst.InternalRow;

/**
 * A floating-point aggregate, which never subtracts a value that has left. The older rows each have
 * the state of the rows from there to a split, and the newer rows share one state. A frame is the
 * merge of two states. When the older rows run out, the split moves to the newest row.
 *
 * <p>Merging reorders additions. So while it is cheap, a frame is added up in Spark's order
 * instead, which gives Spark's last bit.
 */
public abstract class MergingSlider extends Slider {
  /** A frame of up to this many rows is always added up in order. */
  public static final int NARROW = 8;

  /** How many more additions are spent on wider frames, which covers any small input. */
  private static final int ALLOWANCE = 1 << 18;

  /** States lie end to end, and are known by their offsets. */
  double[] states;

  private final int stride;
  private final int newer;
  private final int scratch;
  private final int stack;
  private int olderRows;
  private int newerRows;
  private int unseenRows;
  private int allowance = ALLOWANCE;

  MergingSlider(int arity, int stride) {
    super(arity);
    this.stride = stride;
    newer = 0;
    scratch = stride;
    stack = 2 * stride;
    states = new double[stack];
  }

  abstract void store(InternalRow arguments);

  abstract void discard();

  /** Makes a state of one row, counted from the oldest. */
  abstract void single(int row, int state);

  /** Merges two states that are not empty. The target may be either of them. */
  abstract void merge(int earlier, int later, int target);

  /** Writes a state's result. Returns false if it depends on the order beyond rounding. */
  abstract boolean finish(int state, InternalRow target, int ordinal);

  /** Writes the result of a frame that is not empty, by Spark's operations in Spark's order. */
  abstract void recompute(InternalRow target, int ordinal);

  @Override
  final void push(InternalRow arguments) {
    store(arguments);
    unseenRows++;
  }

  @Override
  final void pop() {
    discard();
    if (olderRows > 0) {
      olderRows--;
    } else {
      newerRows = 0;
    }
  }

  @Override
  final void evaluate(InternalRow target, int ordinal) {
    if (size() == 0) {
      target.setNullAt(ordinal);
    } else if (isCheapInOrder() || !finish(merged(), target, ordinal)) {
      recompute(target, ordinal);
    }
    unseenRows = 0;
  }

  private boolean isCheapInOrder() {
    if (size() <= NARROW || size() <= unseenRows) {
      return true;
    }
    allowance = Math.max(-1, allowance - size());
    return allowance >= 0;
  }

  private int merged() {
    if (olderRows + newerRows == 0) {
      moveSplit();
    }
    for (; olderRows + newerRows < size(); newerRows++) {
      if (newerRows == 0) {
        single(olderRows, newer);
      } else {
        single(olderRows + newerRows, scratch);
        merge(newer, scratch, newer);
      }
    }
    int older = stack + (olderRows - 1) * stride;
    if (olderRows == 0 || newerRows == 0) {
      return olderRows == 0 ? newer : older;
    }
    merge(older, newer, scratch);
    return scratch;
  }

  private void moveSplit() {
    olderRows = size();
    int length = Math.multiplyExact(olderRows + 2, stride);
    if (states.length < length) {
      states = new double[Math.max(length, length + length / 4)];
    }
    for (int row = olderRows - 1, state = stack; row >= 0; row--, state += stride) {
      single(row, state);
      if (state > stack) {
        merge(state, state - stride, state);
      }
    }
  }
}
