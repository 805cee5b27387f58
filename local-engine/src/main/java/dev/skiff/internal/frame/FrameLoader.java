package dev.skiff.internal.frame;

import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import dev.skiff.internal.spark.Sessions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Runs a query and copies its rows into columns, or says how much room they would need. */
final class FrameLoader {
  private static final int MAX_ROWS = Integer.MAX_VALUE - 16;

  private final StructField[] fields;
  private final FrameBudget frames;
  private final long bytesPerRow;

  private FrameLoader(StructType schema, FrameBudget frames) {
    this.frames = frames;
    fields = schema.fields();
    bytesPerRow =
        Math.max(
            1, Arrays.stream(fields).mapToLong(field -> Cells.bytesPerRow(field.dataType())).sum());
  }

  static FrameTable load(Dataset<?> source, FrameBudget frames) {
    return new FrameLoader(source.schema(), frames).load(source);
  }

  private FrameTable load(Dataset<?> source) {
    Result.Budget budget = new Result.Budget(bytesPerRow, frames.limit());
    Result result = Result.of(source, budget);
    long least = budget.weigh(result.count(), result.variableBytes());
    if (least > frames.limit()) {
      throw new NoRoom("The result needs at least " + Sessions.formatBytes(least), frames);
    } else if (result.count() > MAX_ROWS) {
      throw new IllegalArgumentException("The result has more rows than an int can index");
    }
    int size = (int) result.count();
    PeekingIterator<InternalRow> rows = Iterators.peekingIterator(result.rows());
    List<Cells> columns = new ArrayList<>();
    long loadedBytes = 0;
    try {
      for (StructField field : fields) {
        columns.add(Cells.of(field, size, frames));
      }
      for (int row = 0; row < size; row++, rows.next()) {
        loadedBytes += copy(rows.peek(), columns, row);
      }
      return new FrameTable(source.sparkSession(), columns, size, frames);
    } catch (RuntimeException | Error e) {
      columns.forEach(column -> column.close("its frame could not be filled"));
      if (e instanceof NoRoom) {
        long bytes = size * bytesPerRow + loadedBytes + variableBytes(rows);
        throw new NoRoom("The result needs " + Sessions.formatBytes(bytes), frames);
      }
      throw e;
    }
  }

  private static long copy(InternalRow source, List<Cells> columns, int row) {
    long variableBytes = 0;
    for (int i = 0; i < columns.size(); i++) {
      if (source.isNullAt(i)) {
        columns.get(i).setNull(row);
      } else {
        variableBytes += columns.get(i).load(row, source, i);
      }
    }
    return variableBytes;
  }

  private long variableBytes(Iterator<InternalRow> rows) {
    Map<Integer, ByteCodec> codecs = new HashMap<>();
    for (int i = 0; i < fields.length; i++) {
      if (FixedCells.Layout.of(fields[i].dataType()) == null) {
        codecs.put(i, new ByteCodec(fields[i].dataType()));
      }
    }
    long bytes = 0;
    while (!codecs.isEmpty() && rows.hasNext()) {
      InternalRow row = rows.next();
      for (var codec : codecs.entrySet()) {
        int i = codec.getKey();
        bytes +=
            row.isNullAt(i) ? 0 : codec.getValue().encode(row.get(i, fields[i].dataType())).length;
      }
    }
    return bytes;
  }
}
