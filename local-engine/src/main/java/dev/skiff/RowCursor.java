package dev.skiff;

import dev.skiff.internal.frame.FrameTable;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * Walks the rows of a {@link LocalFrame} in order. Access by name boxes each value; in a hot loop,
 * pass {@link #index} to a handle.
 */
public final class RowCursor {
  private final FrameTable table;
  private int row = -1;

  RowCursor(FrameTable table) {
    this.table = table;
  }

  /** Moves to the next row, and returns whether there is one. */
  public boolean next() {
    table.checkOpen();
    row = Math.min(row + 1, table.size());
    return row < table.size();
  }

  /**
   * Returns the current row's index.
   *
   * @throws IllegalStateException unless the last call of {@link #next} returned true
   */
  public int index() {
    if (row < 0 || row >= table.size()) {
      throw new IllegalStateException("The cursor is on a row only after next() has returned true");
    }
    return row;
  }

  /** Reads the current row as {@link LocalFrame#column} does. */
  public @Nullable Object get(String column) {
    return table.find(column).getExternal(index());
  }

  /** Writes to the current row as {@link LocalFrame#column} does. */
  public void set(String column, @Nullable Object value) {
    table.find(column).setExternal(index(), value);
  }

  /** Returns a copy of the current row. */
  public Row toRow() {
    return table.row(index());
  }
}
