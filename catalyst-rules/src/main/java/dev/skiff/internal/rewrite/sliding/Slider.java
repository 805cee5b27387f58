package dev.skiff.internal.rewrite.sliding;

import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * One aggregate function over a sliding frame. It belongs to one thread. As in SQL, a row with a
 * null argument is left out, so a subclass sees a queue of complete rows.
 *
 * <p>The caller moves the frame, marks it for each row of a block, and then takes the results.
 */
public abstract class Slider {
  /** The most frames that may be marked before their results are taken. */
  public static final int BLOCK = 512;

  final @Nullable Object[] results = new Object[BLOCK];

  private final boolean[] repeats = new boolean[BLOCK];
  private final LongQueue positions = new LongQueue();
  private final int arity;
  private boolean changed;
  private int marks;

  Slider(int arity) {
    this.arity = arity;
  }

  /** Adds a row's arguments, which the caller may then reuse. Positions must ascend. */
  public final void add(long position, InternalRow arguments) {
    for (int i = 0; i < arity; i++) {
      if (arguments.isNullAt(i)) {
        return;
      }
    }
    positions.add(position);
    push(arguments);
    changed = true;
  }

  public final void dropBefore(long position) {
    while (positions.size() > 0 && positions.get(0) < position) {
      positions.remove();
      pop();
      changed = true;
    }
  }

  /** Asks for the result of the frame as it is now. */
  public final void mark() {
    repeats[marks] = marks > 0 && !changed;
    if (!repeats[marks]) {
      evaluate(marks);
    }
    changed = false;
    marks++;
  }

  /** Returns the marked frames' results, at the start of an array that the next mark changes. */
  public final @Nullable Object[] take() {
    finish();
    for (int slot = 1; slot < marks; slot++) {
      if (repeats[slot]) {
        results[slot] = results[slot - 1];
      }
    }
    marks = 0;
    return results;
  }

  /** Returns about how much memory it needs for the frame's rows. */
  public final long bytes() {
    return positions.bytes() + valueBytes();
  }

  final int size() {
    return positions.size();
  }

  abstract void push(InternalRow arguments);

  /** Removes the oldest row. */
  abstract void pop();

  /** Puts the frame's result among the {@link #results}, now or in {@link #finish}. */
  abstract void evaluate(int slot);

  void finish() {}

  abstract long valueBytes();
}
