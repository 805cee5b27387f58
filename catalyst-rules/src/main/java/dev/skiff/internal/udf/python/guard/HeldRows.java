package dev.skiff.internal.udf.python.guard;

import java.util.Arrays;
import java.util.Iterator;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.memory.TaskMemoryManager;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/**
 * Copies of rows, back to back in one array that is taken from the task's memory. It holds about a
 * page at most, which is what Spark's own Python operator cannot spill either.
 */
final class HeldRows extends MemoryConsumer {
  private static final int FIRST_BYTES = 64 << 10;
  private static final int MOST_BYTES = 64 << 20;

  /** So much is held even if the task has no memory, or each row would be a call of Python. */
  static final int LEAST_BYTES = 1 << 20;

  private static final int HEADER = Long.BYTES;

  private final int columns;
  private final long limit;
  private byte[] bytes = {};
  private int end;
  private int count;
  private boolean refused;

  HeldRows(TaskMemoryManager memory, int columns, long limit) {
    super(memory, memory.pageSizeBytes(), MemoryMode.ON_HEAP);
    this.columns = columns;
    this.limit = Math.min(Math.min(limit, MOST_BYTES), memory.pageSizeBytes());
  }

  /** Takes a row even if the task has no memory left. It is full afterwards. */
  void add(UnsafeRow row) {
    int size = row.getSizeInBytes();
    int needed = Math.addExact(end, HEADER + size);
    if (needed > bytes.length) {
      long wanted = Math.max(needed, Math.min(Math.max(FIRST_BYTES, 2L * bytes.length), limit));
      long more = wanted - getUsed();
      refused = acquireMemory(more) < more && wanted > LEAST_BYTES;
      bytes = Arrays.copyOf(bytes, refused ? needed : (int) wanted);
    }
    Platform.putInt(bytes, Platform.BYTE_ARRAY_OFFSET + end, size);
    row.writeToMemory(bytes, Platform.BYTE_ARRAY_OFFSET + end + HEADER);
    end = needed;
    count++;
  }

  /** Whether its rows must be passed on before any more are held. */
  boolean isFull() {
    return refused || end >= limit;
  }

  boolean isLarge() {
    return bytes.length > LEAST_BYTES;
  }

  int count() {
    return count;
  }

  /** Forgets the rows, and keeps the memory. */
  void clear() {
    end = 0;
    count = 0;
    refused = false;
  }

  void close() {
    bytes = new byte[0];
    clear();
    freeMemory(getUsed());
  }

  @Override
  public long spill(long size, MemoryConsumer trigger) {
    return 0;
  }

  Cursor cursor() {
    return new Cursor(0);
  }

  /** Reads the rows in order, through one object that it reuses. */
  final class Cursor implements Iterator<UnsafeRow> {
    private final UnsafeRow row = new UnsafeRow(columns);
    private int last;
    private int offset;

    private Cursor(int offset) {
      this.offset = offset;
    }

    @Override
    public boolean hasNext() {
      return offset < end;
    }

    @Override
    public UnsafeRow next() {
      int size = Platform.getInt(bytes, Platform.BYTE_ARRAY_OFFSET + offset);
      row.pointTo(bytes, Platform.BYTE_ARRAY_OFFSET + offset + HEADER, size);
      last = offset;
      offset += HEADER + size;
      return row;
    }

    /** Returns another cursor, which starts with the row that this one gave last. */
    Cursor fromLast() {
      return new Cursor(last);
    }
  }
}
