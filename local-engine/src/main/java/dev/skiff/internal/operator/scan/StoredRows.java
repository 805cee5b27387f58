package dev.skiff.internal.operator.scan;

import dev.skiff.internal.cache.StoredColumn;
import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.Column;
import dev.skiff.internal.column.Selection;
import dev.skiff.internal.run.Batches;
import dev.skiff.internal.run.GiveUp;
import dev.skiff.internal.run.Run;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the stored columns of one piece into batches. Only the first {@code width} columns are
 * shown.
 */
record StoredRows(Run run, List<StoredColumn> columns, int width) {
  /** Takes columns of which none is missing. */
  static StoredRows of(Run run, @Nullable StoredColumn[] held, int width) {
    List<StoredColumn> all = Arrays.stream(held).map(Objects::requireNonNull).toList();
    if (all.stream().anyMatch(column -> column.rows() != all.get(0).rows())) {
      throw GiveUp.dataError("the columns of a file have different lengths");
    }
    return new StoredRows(run, all, width);
  }

  long rows() {
    return columns.get(0).rows();
  }

  int pageCount() {
    return columns.get(0).pageCount();
  }

  Batches pages(int from, int to) {
    int[] next = {from};
    return () -> next[0] == to ? null : page(next[0]++);
  }

  /** Returns the rows at some ascending positions. */
  Batches at(int[] rows) {
    int[] next = {0};
    return () -> {
      int from = next[0];
      if (from == rows.length) {
        return null;
      }
      int page = rows[from] / Batch.ROWS;
      while (next[0] < rows.length && rows[next[0]] / Batch.ROWS == page) {
        next[0]++;
      }
      int[] inPage = new int[next[0] - from];
      Arrays.setAll(inPage, i -> rows[from + i] % Batch.ROWS);
      return page(page).select(new Selection(inPage, inPage.length));
    };
  }

  private Batch page(int page) {
    run.checkpoint();
    Column[] pages = new Column[width];
    Arrays.setAll(pages, i -> columns.get(i).page(page));
    return Batch.of(columns.get(0).pageSize(page), pages);
  }
}
