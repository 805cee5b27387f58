package dev.skiff.internal.column;

import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;
import org.jspecify.annotations.Nullable;

final class ObjectBuilder extends VectorBuilder {
  private @Nullable Object[] values;
  private long valueBytes;

  ObjectBuilder(int capacity) {
    super(capacity);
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
      contents = 32 + string.numBytes();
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
