package dev.skiff.internal.join;

import dev.skiff.internal.column.Selection;

/** A flag per row. Threads may share one, since they only ever set flags. */
final class Marks {
  private Marks() {}

  static void set(boolean[] marks, Selection rows) {
    int[] positions = rows.rows();
    for (int i = 0; i < rows.size; i++) {
      marks[positions[i]] = true;
    }
  }

  static Selection where(boolean[] marks, boolean wanted) {
    int[] rows = new int[marks.length];
    int size = 0;
    for (int row = 0; row < marks.length; row++) {
      rows[size] = row;
      size += marks[row] == wanted ? 1 : 0;
    }
    return new Selection(rows, size);
  }
}
