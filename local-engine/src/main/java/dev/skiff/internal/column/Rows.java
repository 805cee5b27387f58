package dev.skiff.internal.column;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Converts between batches and Catalyst's rows. */
public final class Rows {
  /** A batch ends early at this size, so that huge values cannot pile up unnoticed. */
  private static final long BATCH_BYTES = 8 << 20;

  private Rows() {}

  /** Returns the rows of a batch. They do not refer to the cache, so they outlive the query. */
  public static List<InternalRow> of(Batch batch, List<DataType> types) {
    @Nullable Object[][] values = new Object[batch.size][types.size()];
    for (int column = 0; column < types.size(); column++) {
      DataType type = types.get(column);
      Kind kind = Kind.of(type);
      Vector vector = batch.column(column);
      for (int row = 0; row < batch.size; row++) {
        values[row][column] = kind.box(vector, row, type);
      }
    }
    List<InternalRow> rows = new ArrayList<>(batch.size);
    for (@Nullable Object[] row : values) {
      rows.add(new GenericInternalRow(row));
    }
    return rows;
  }

  /**
   * Reads up to {@code limit} rows, which may be one reused object. Returns null if none is left.
   */
  public static @Nullable Batch read(
      Iterator<? extends InternalRow> rows, List<DataType> types, int limit) {
    if (!rows.hasNext()) {
      return null;
    }
    VectorBuilder[] builders = new VectorBuilder[types.size()];
    Arrays.setAll(builders, i -> VectorBuilder.of(types.get(i), Math.min(limit, 32)));
    int size = 0;
    long bytes;
    do {
      InternalRow row = rows.next();
      bytes = 0;
      for (int i = 0; i < builders.length; i++) {
        builders[i].add(row.isNullAt(i) ? null : row.get(i, types.get(i)));
        bytes += builders[i].bytes() - 9L * builders[i].capacity;
      }
    } while (++size < limit && bytes < BATCH_BYTES && rows.hasNext());
    return Batch.of(size, Arrays.stream(builders).map(VectorBuilder::build).toArray(Column[]::new));
  }
}
