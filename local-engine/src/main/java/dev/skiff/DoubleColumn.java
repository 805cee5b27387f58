package dev.skiff;

import dev.skiff.internal.frame.Cells;

/** A handle on a {@code double} column of a {@link LocalFrame}. Access allocates nothing. */
public final class DoubleColumn extends FrameColumn {
  DoubleColumn(Cells cells) {
    super(cells);
  }

  /**
   * Returns a row's value.
   *
   * @throws NullPointerException if it is null
   */
  public double get(int row) {
    return Double.longBitsToDouble(cells.getLong(row));
  }

  public void set(int row, double value) {
    cells.setLong(row, Double.doubleToRawLongBits(value));
  }

  /** Scala's {@code column(row)}. */
  public double apply(int row) {
    return get(row);
  }

  /** Scala's {@code column(row) = value}. */
  public void update(int row, double value) {
    set(row, value);
  }
}
