package dev.skiff;

import dev.skiff.internal.frame.Cells;

/** A handle on a {@code bigint} column of a {@link LocalFrame}. Access allocates nothing. */
public final class LongColumn extends FrameColumn {
  LongColumn(Cells cells) {
    super(cells);
  }

  /**
   * Returns a row's value.
   *
   * @throws NullPointerException if it is null
   */
  public long get(int row) {
    return cells.getLong(row);
  }

  public void set(int row, long value) {
    cells.setLong(row, value);
  }

  /** Scala's {@code column(row)}. */
  public long apply(int row) {
    return get(row);
  }

  /** Scala's {@code column(row) = value}. */
  public void update(int row, long value) {
    set(row, value);
  }
}
