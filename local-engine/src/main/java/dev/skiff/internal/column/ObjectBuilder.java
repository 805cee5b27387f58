package dev.skiff.internal.column;

import dev.skiff.internal.spark.Values;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatchRow;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;
import org.jspecify.annotations.Nullable;

final class ObjectBuilder extends VectorBuilder {
  private @Nullable Object[] values;
  private long valueBytes;

  private final DataType type;

  ObjectBuilder(DataType type, int capacity) {
    super(capacity);
    this.type = type;
    values = new Object[capacity];
  }

  @Override
  boolean set(Object value) {
    values[size] = value instanceof byte[] bytes ? bytes.clone() : InternalRow.copyValue(value);
    valueBytes += weigh(values[size]);
    return true;
  }

  /** A cheap estimate, which takes the first element of a boxed array for all of them. */
  private static long weigh(@Nullable Object value) {
    long contents = 0;
    if (value instanceof byte[] bytes) {
      contents = bytes.length;
    } else if (value instanceof UTF8String string) {
      contents = 32L + string.numBytes();
    } else if (value instanceof UnsafeArrayData array) {
      contents = array.getSizeInBytes();
    } else if (value instanceof UnsafeRow row) {
      contents = row.getSizeInBytes();
    } else if (value instanceof GenericArrayData array && array.numElements() > 0) {
      contents = array.numElements() * weigh(array.array()[0]);
    } else if (value instanceof MapData map) {
      contents = weigh(map.keyArray()) + weigh(map.valueArray());
    } else if (value instanceof GenericInternalRow row) {
      contents = Arrays.stream(row.values()).mapToLong(ObjectBuilder::weigh).sum();
    } else if (value instanceof VariantVal variant) {
      contents = (long) variant.getValue().length + variant.getMetadata().length;
    }
    return 24 + contents;
  }

  @Override
  void copy(Vector vector, int count) {
    ObjectVector source = (ObjectVector) vector;
    System.arraycopy(source.values, 0, values, size, count);
    valueBytes += source.bytes() / Math.max(1, source.values.length) * count;
  }

  @Override
  void decode(ColumnVector source, int from, int count, boolean @Nullable [] nulls) {
    UnaryOperator<InternalRow> packer = Values.packer(List.of(type));
    ColumnarBatchRow row = new ColumnarBatchRow(new ColumnVector[] {source});
    for (int i = 0; i < count; i++) {
      if (nulls == null || !nulls[size + i]) {
        row.rowId = from + i;
        values[size + i] = InternalRow.copyValue(packer.apply(row).get(0, type));
        valueBytes += weigh(values[size + i]);
      }
    }
  }

  @Override
  void resize() {
    values = Arrays.copyOf(values, capacity);
  }

  @Override
  public long bytes() {
    return 5L * capacity + valueBytes;
  }

  @Override
  Vector build(boolean @Nullable [] nulls) {
    return new ObjectVector(values, nulls, valueBytes / Math.max(1, capacity));
  }
}
