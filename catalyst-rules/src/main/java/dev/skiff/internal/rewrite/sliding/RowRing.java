package dev.skiff.internal.rewrite.sliding;

import java.util.Arrays;
import java.util.Iterator;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/** Copies of consecutive rows of one window partition, read from a stream as they are asked for. */
final class RowRing {
  private final Iterator<InternalRow> input;
  private final Predicate<InternalRow> startsPartition;
  private @Nullable InternalRow[] rows = new InternalRow[16];
  private long start;
  private long end;

  /** The first row of the next partition, once it has been read. */
  private @Nullable InternalRow waiting;

  RowRing(Iterator<InternalRow> input, Predicate<InternalRow> startsPartition) {
    this.input = input;
    this.startsPartition = startsPartition;
  }

  /** Returns a row by its position in the stream, or null past the end of the partition. */
  @Nullable InternalRow get(long position) {
    while (position >= end) {
      if (waiting != null || !input.hasNext()) {
        return null;
      }
      InternalRow row = input.next().copy();
      if (startsPartition.test(row)) {
        waiting = row;
      } else {
        add(row);
      }
    }
    return rows[slot(position)];
  }

  void dropBefore(long position) {
    for (; start < position; start++) {
      rows[slot(start)] = null;
    }
  }

  /** Moves on, once {@link #get} has given null. Returns false at the end of the stream. */
  boolean nextPartition() {
    dropBefore(end);
    if (waiting == null) {
      return false;
    }
    add(waiting);
    waiting = null;
    return true;
  }

  private void add(InternalRow row) {
    if (end - start == rows.length) {
      // Both halves hold every row, so each is in its new slot. The spare copies go.
      int half = rows.length;
      rows = Arrays.copyOf(rows, Math.multiplyExact(2, half));
      System.arraycopy(rows, 0, rows, half, half);
      for (long position = end; position < end + half; position++) {
        rows[slot(position)] = null;
      }
    }
    rows[slot(end++)] = row;
  }

  private int slot(long position) {
    return (int) position & (rows.length - 1);
  }
}
