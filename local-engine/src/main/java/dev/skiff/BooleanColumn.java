package dev.skiff;

import dev.skiff.internal.frame.Cells;

/** A handle on a {@code boolean} column of a {@link LocalFrame}. Access allocates nothing. */
public final class BooleanColumn extends FrameColumn {
  BooleanColumn(Cells cells) {
    super(cells);
  }

  /**
   * Returns a row's value.
   *
   * @throws NullPointerException if it is null
   */
  public boolean get(int row) {
    return cells.getByte(row) != 0;
  }

  public void set(int row, boolean value) {
    cells.setByte(row, (byte) (value ? 1 : 0));
  }

  /** Scala's {@code column(row)}. */
  public boolean apply(int row) {
    return get(row);
  }

  /** Scala's {@code column(row) = value}. */
  public void update(int row, boolean value) {
    set(row, value);
  }
}
