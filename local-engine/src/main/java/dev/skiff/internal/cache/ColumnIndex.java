package dev.skiff.internal.cache;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.RadixSort;
import dev.skiff.internal.column.Vector;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.jspecify.annotations.Nullable;

/** The rows of a stored column that are not null, sorted by key. */
final class ColumnIndex implements AutoCloseable {
  static final int BYTES_PER_ROW = Long.BYTES + Integer.BYTES;

  /** What sorting takes besides. */
  static final int SCRATCH_PER_ROW = 36;

  /** The keys, and after them their rows. */
  private final ArrowBuf buffer;

  private final int size;

  ColumnIndex(StoredColumn column, KeyRanges.Keying keying) {
    long[] keyOfRow = new long[Math.toIntExact(column.rows())];
    int[] present = new int[keyOfRow.length];
    int count = 0;
    for (int page = 0; page < column.pageCount(); page++) {
      int size = column.pageSize(page);
      Vector values = column.page(page).load(size);
      for (int i = 0, row = page * Batch.ROWS; i < size; i++, row++) {
        if (!values.isNull(i)) {
          keyOfRow[row] = keying.key(values, i);
          present[count++] = row;
        }
      }
    }
    int[] rows = RadixSort.sort(Arrays.copyOf(present, count), keyOfRow);
    size = count;
    buffer = ArrowMemory.allocator().buffer((long) BYTES_PER_ROW * size);
    for (int i = 0; i < size; i++) {
      buffer.setLong((long) Long.BYTES * i, keyOfRow[rows[i]]);
      buffer.setInt(rowOffset(i), rows[i]);
    }
  }

  private long rowOffset(int position) {
    return (long) Long.BYTES * size + (long) Integer.BYTES * position;
  }

  @Override
  public void close() {
    buffer.close();
  }

  /** Returns the rows in the ranges, ascending, or null if there are more than {@code most}. */
  int @Nullable [] find(KeyRanges ranges, long most) {
    IntStream.Builder found = IntStream.builder();
    long count = 0;
    for (int i = 0; i < ranges.lows().length; i++) {
      int from = countBelow(ranges.lows()[i]);
      int to = ranges.highs()[i] == Long.MAX_VALUE ? size : countBelow(ranges.highs()[i] + 1);
      count += Math.max(0, to - from);
      if (count > most) {
        return null;
      }
      for (int position = from; position < to; position++) {
        found.add(buffer.getInt(rowOffset(position)));
      }
    }
    int[] ascending = found.build().toArray();
    Arrays.sort(ascending);
    return ascending;
  }

  private int countBelow(long key) {
    int low = 0;
    int high = size;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (buffer.getLong((long) Long.BYTES * middle) < key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
