package dev.skiff.internal.frame;

import static java.lang.ref.Reference.reachabilityFence;

import com.google.common.base.Suppliers;
import dev.skiff.internal.spark.ExternalValues;
import java.lang.ref.Cleaner;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/**
 * One column of a frame: a buffer of fixed-width values, followed by a byte per row that says
 * whether it has one. Arrow's bit per row would let writes to neighbouring rows race.
 *
 * <p>No access can reach freed memory. The thread that made the column passes one comparison, which
 * the JIT moves out of a loop. Any other thread first marks the column as shared. Only its maker
 * frees a column on closing, and only if it was never shared; otherwise the collector does.
 */
@SuppressWarnings("ReachabilityFenceUsage") // Nothing between an access and its fence can throw.
public abstract sealed class Cells permits FixedCells, VariableCells {
  final DataType type;
  final int size;
  final Lease lease;

  private final Cleaner.Cleanable memory;
  private final Metadata metadata;
  private final Supplier<ExternalValues> external;
  private final long values;
  private final long present;
  private String name;
  private boolean nullable;

  /** Null once closed. */
  private @Nullable Thread maker = Thread.currentThread();

  private boolean shared;
  private String closedBecause = "";

  Cells(StructField field, int size, int width, FrameBudget budget) {
    this.size = size;
    type = field.dataType();
    name = field.name();
    nullable = field.nullable();
    metadata = field.metadata();
    external = Suppliers.memoize(() -> new ExternalValues(field.dataType()));
    lease = new Lease(budget);
    memory = lease.freeAfter(this);
    lease.reserve((long) bytesPerRow(type) * size);
    values = lease.zeroedBuffer((width + 1L) * size).memoryAddress();
    present = values + (long) width * size;
  }

  /** Returns a column of nulls. */
  static Cells of(StructField field, int size, FrameBudget budget) {
    FixedCells.Layout layout = FixedCells.Layout.of(field.dataType());
    return layout == null
        ? new VariableCells(field, size, budget)
        : new FixedCells(field, size, layout, budget);
  }

  /** Returns what a row takes, apart from the bytes of a value of variable width. */
  static int bytesPerRow(DataType type) {
    FixedCells.Layout layout = FixedCells.Layout.of(type);
    return 1 + (layout == null ? Long.BYTES : layout.width);
  }

  /** Returns a Catalyst value that is known not to be null. */
  abstract Object read(int row);

  abstract void write(int row, Object value);

  /**
   * Copies a field that is not null from the result, whose rows come in order. Returns the bytes
   * that it takes beyond {@link #bytesPerRow}.
   */
  abstract int load(int row, InternalRow source, int ordinal);

  final StructField field() {
    return new StructField(name, type, nullable, metadata);
  }

  final void rename(String newName) {
    name = newName;
  }

  final @Nullable Object get(int row) {
    return isNull(row) ? null : read(row);
  }

  public final @Nullable Object getExternal(int row) {
    return isNull(row) ? null : external.get().fromCatalyst(read(row));
  }

  public final void setExternal(int row, @Nullable Object value) {
    check(row);
    Object converted;
    try {
      converted = external.get().toCatalyst(value);
    } catch (RuntimeException e) {
      throw new IllegalArgumentException(
          "Column '%s' is %s, and cannot hold this %s: %s"
              .formatted(
                  name,
                  type.simpleString(),
                  value == null ? null : value.getClass().getName(),
                  e.getMessage()),
          e);
    }
    if (converted == null) {
      setNull(row);
    } else {
      write(row, converted);
    }
  }

  public final boolean isNull(int row) {
    check(row);
    boolean isNull = Platform.getByte(null, present + row) == 0;
    reachabilityFence(this);
    return isNull;
  }

  public final void setNull(int row) {
    check(row);
    nullable = true;
    Platform.putByte(null, present + row, (byte) 0);
    reachabilityFence(this);
  }

  // The caller of each of these has made sure that the column has that width.

  public final byte getByte(int row) {
    checkPresent(row);
    byte value = Platform.getByte(null, values + row);
    reachabilityFence(this);
    return value;
  }

  public final short getShort(int row) {
    checkPresent(row);
    short value = Platform.getShort(null, values + 2L * row);
    reachabilityFence(this);
    return value;
  }

  public final int getInt(int row) {
    checkPresent(row);
    int value = Platform.getInt(null, values + 4L * row);
    reachabilityFence(this);
    return value;
  }

  public final long getLong(int row) {
    checkPresent(row);
    long value = Platform.getLong(null, values + 8L * row);
    reachabilityFence(this);
    return value;
  }

  public final void setByte(int row, byte value) {
    check(row);
    Platform.putByte(null, values + row, value);
    markPresent(row);
  }

  public final void setShort(int row, short value) {
    check(row);
    Platform.putShort(null, values + 2L * row, value);
    markPresent(row);
  }

  public final void setInt(int row, int value) {
    check(row);
    Platform.putInt(null, values + 4L * row, value);
    markPresent(row);
  }

  public final void setLong(int row, long value) {
    check(row);
    Platform.putLong(null, values + 8L * row, value);
    markPresent(row);
  }

  /** Ends a write that began with {@link #check}. */
  final void markPresent(int row) {
    Platform.putByte(null, present + row, (byte) 1);
    reachabilityFence(this);
  }

  final void check(int row) {
    if (maker != Thread.currentThread() && !shared) {
      share();
    }
    if (row < 0 || row >= size) {
      throw outOfRange(row);
    }
  }

  private void checkPresent(int row) {
    if (isNull(row)) {
      throw nullAt(row);
    }
  }

  private IndexOutOfBoundsException outOfRange(int row) {
    return new IndexOutOfBoundsException(
        "Row " + row + " is out of range for column '" + name + "', which has " + size + " rows");
  }

  private NullPointerException nullAt(int row) {
    return new NullPointerException(
        "Column '" + name + "' is null in row " + row + ". Test with isNull before reading it.");
  }

  private synchronized void share() {
    if (maker == null) {
      throw new IllegalStateException("Column '" + name + "' cannot be used: " + closedBecause);
    }
    shared = true;
  }

  final synchronized void close(String because) {
    boolean unseenByOthers = maker == Thread.currentThread() && !shared;
    maker = null;
    shared = false;
    closedBecause = because;
    if (unseenByOthers) {
      memory.clean();
    } else {
      lease.abandon();
    }
  }
}
