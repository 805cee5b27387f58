package dev.skiff;

import dev.skiff.internal.frame.Cells;

/** A handle on a {@code smallint} column of a {@link LocalFrame}. Access allocates nothing. */
public final class ShortColumn extends FrameColumn {
  ShortColumn(Cells cells) {
    super(cells);
  }

  /**
   * Returns a row's value.
   *
   * @throws NullPointerException if it is null
   */
  public short get(int row) {
    return cells.getShort(row);
  }

  public void set(int row, short value) {
    cells.setShort(row, value);
  }

  /** Scala's {@code column(row)}. */
  public short apply(int row) {
    return get(row);
  }

  /** Scala's {@code column(row) = value}. */
  public void update(int row, short value) {
    set(row, value);
  }
}
