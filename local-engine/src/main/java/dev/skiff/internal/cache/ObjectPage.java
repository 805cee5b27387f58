package dev.skiff.internal.cache;

import dev.skiff.internal.column.Column;
import dev.skiff.internal.column.ObjectVector;
import dev.skiff.internal.column.Selection;
import dev.skiff.internal.column.StringPool;
import dev.skiff.internal.column.StringTable;
import dev.skiff.internal.column.StringVector;
import dev.skiff.internal.column.Vector;
import dev.skiff.internal.spark.Values;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/**
 * A page of nested or binary values, each of which is kept as a row of one field in Spark's binary
 * form.
 */
final class ObjectPage implements Column {
  private static final int BYTES_PER_VIEW = 48;

  private final StringPage packed;
  private final DataType type;

  ObjectPage(StringPage packed, DataType type) {
    this.packed = packed;
    this.type = type;
  }

  /** Returns the binary form of some values, in a pool that has an entry for each row. */
  static StringVector pack(ObjectVector values, int size, DataType type) {
    UnaryOperator<InternalRow> packer = Values.packer(List.of(type));
    GenericInternalRow one = new GenericInternalRow(1);
    StringTable rows = new StringTable();
    for (int i = 0; i < size; i++) {
      one.update(0, values.isNull(i) ? null : values.values[i]);
      UnsafeRow row = (UnsafeRow) packer.apply(one);
      rows.append(row.getBaseObject(), row.getBaseOffset(), row.getSizeInBytes());
    }
    return new StringVector(rows.toPool(false), Selection.range(0, size).rows(), values.nulls);
  }

  @Override
  public Vector load(int size) {
    return unpack((StringVector) packed.load(size), size);
  }

  @Override
  public Vector gather(int[] rows, int size) {
    return unpack((StringVector) packed.gather(rows, size), size);
  }

  private Vector unpack(StringVector rows, int size) {
    StringPool pool = rows.pool;
    @Nullable Object[] values = new Object[size];
    UnsafeRow row = new UnsafeRow(1);
    for (int i = 0; i < size; i++) {
      if (!rows.isNull(i)) {
        row.pointTo(
            pool.bytes, Platform.BYTE_ARRAY_OFFSET + (long) pool.offsets[i], pool.length(i));
        values[i] = row.get(0, type);
      }
    }
    return new ObjectVector(
        values, rows.nulls, BYTES_PER_VIEW + pool.bytes.length / Math.max(1, size));
  }

  @Override
  public boolean mayHaveNulls() {
    return packed.mayHaveNulls();
  }
}
