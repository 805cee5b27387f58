package dev.skiff;

import dev.skiff.internal.frame.Cells;

/** A handle on an {@code int} column of a {@link LocalFrame}. Access allocates nothing. */
public final class IntColumn extends FrameColumn {
  IntColumn(Cells cells) {
    super(cells);
  }

  /**
   * Returns a row's value.
   *
   * @throws NullPointerException if it is null
   */
  public int get(int row) {
    return cells.getInt(row);
  }

  public void set(int row, int value) {
    cells.setInt(row, value);
  }

  /** Scala's {@code column(row)}. */
  public int apply(int row) {
    return get(row);
  }

  /** Scala's {@code column(row) = value}. */
  public void update(int row, int value) {
    set(row, value);
  }
}
