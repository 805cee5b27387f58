package dev.skiff;

import dev.skiff.internal.frame.Cells;

/** A handle on a {@code float} column of a {@link LocalFrame}. Access allocates nothing. */
public final class FloatColumn extends FrameColumn {
  FloatColumn(Cells cells) {
    super(cells);
  }

  /**
   * Returns a row's value.
   *
   * @throws NullPointerException if it is null
   */
  public float get(int row) {
    return Float.intBitsToFloat(cells.getInt(row));
  }

  public void set(int row, float value) {
    cells.setInt(row, Float.floatToRawIntBits(value));
  }

  /** Scala's {@code column(row)}. */
  public float apply(int row) {
    return get(row);
  }

  /** Scala's {@code column(row) = value}. */
  public void update(int row, float value) {
    set(row, value);
  }
}
