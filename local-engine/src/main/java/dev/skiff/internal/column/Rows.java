package dev.skiff.internal.column;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Turns batches into Catalyst's rows. */
public final class Rows {
  private static final int BYTES_PER_ROW = 40;
  private static final int BYTES_PER_VALUE = 36;

  private Rows() {}

  /** Reads every column, and returns about how many more heap bytes the batch takes as rows. */
  public static long bytes(Batch batch) {
    return (BYTES_PER_ROW + (long) BYTES_PER_VALUE * batch.width()) * batch.size
        + Weights.ofCopies(batch);
  }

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
}
