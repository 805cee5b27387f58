package dev.skiff;

import dev.skiff.internal.frame.Cells;

/**
 * A handle on one column of a {@link LocalFrame}. Rows count from zero, and any other index throws
 * {@link IndexOutOfBoundsException}.
 */
public abstract sealed class FrameColumn
    permits BooleanColumn,
        ByteColumn,
        ShortColumn,
        IntColumn,
        LongColumn,
        FloatColumn,
        DoubleColumn,
        ObjectColumn {
  final Cells cells;

  FrameColumn(Cells cells) {
    this.cells = cells;
  }

  public final boolean isNull(int row) {
    return cells.isNull(row);
  }

  public final void setNull(int row) {
    cells.setNull(row);
  }
}
