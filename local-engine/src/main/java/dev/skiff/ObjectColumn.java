package dev.skiff;

import dev.skiff.internal.frame.Cells;
import org.jspecify.annotations.Nullable;

/**
 * A handle on a column of a {@link LocalFrame} whose values are objects. Values are copied in and
 * out, so changing one changes nothing in the frame.
 */
public final class ObjectColumn<T> extends FrameColumn {
  private final Class<T> type;

  ObjectColumn(Cells cells, Class<T> type) {
    super(cells);
    this.type = type;
  }

  public @Nullable T get(int row) {
    return type.cast(cells.getExternal(row));
  }

  /**
   * Writes a value or null. As in a cast, a decimal is rounded half up to the column's scale, and a
   * timestamp is cut to microseconds.
   *
   * @throws IllegalArgumentException if the column's type cannot hold the value
   */
  public void set(int row, @Nullable T value) {
    cells.setExternal(row, value);
  }

  /** Scala's {@code column(row)}. */
  public @Nullable T apply(int row) {
    return get(row);
  }

  /** Scala's {@code column(row) = value}. */
  public void update(int row, @Nullable T value) {
    set(row, value);
  }
}
