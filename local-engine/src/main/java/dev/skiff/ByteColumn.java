package dev.skiff;

import dev.skiff.internal.frame.Cells;

/** A handle on a {@code tinyint} column of a {@link LocalFrame}. Access allocates nothing. */
public final class ByteColumn extends FrameColumn {
  ByteColumn(Cells cells) {
    super(cells);
  }

  /**
   * Returns a row's value.
   *
   * @throws NullPointerException if it is null
   */
  public byte get(int row) {
    return cells.getByte(row);
  }

  public void set(int row, byte value) {
    cells.setByte(row, value);
  }

  /** Scala's {@code column(row)}. */
  public byte apply(int row) {
    return get(row);
  }

  /** Scala's {@code column(row) = value}. */
  public void update(int row, byte value) {
    set(row, value);
  }
}
