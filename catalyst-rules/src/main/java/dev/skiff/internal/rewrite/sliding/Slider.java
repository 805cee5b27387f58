package dev.skiff.internal.rewrite.sliding;

import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * One aggregate function over a sliding frame. It belongs to one thread. As in SQL, a row with a
 * null argument is left out, so a subclass sees a queue of complete rows.
 */
public abstract class Slider {
  private final LongQueue positions = new LongQueue();
  private final int arity;
  private boolean changed = true;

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

  /** Brings a field up to date. It must be the same field each time, and no one else's. */
  public final void write(InternalRow target, int ordinal) {
    if (changed) {
      changed = false;
      evaluate(target, ordinal);
    }
  }

  final int size() {
    return positions.size();
  }

  abstract void push(InternalRow arguments);

  /** Removes the oldest row. */
  abstract void pop();

  abstract void evaluate(InternalRow target, int ordinal);

  static void set(InternalRow target, int ordinal, @Nullable Object value) {
    if (value == null) {
      target.setNullAt(ordinal);
    } else {
      target.update(ordinal, value);
    }
  }
}
