package dev.skiff.internal.column;

import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;
import org.jspecify.annotations.Nullable;

/** Estimates the heap bytes of values, cheaply. */
public final class Weights {
  private static final int SAMPLED_ELEMENTS = 8;

  private Weights() {}

  /** Weighs a value in Catalyst's form. A few elements of a boxed array stand for all of them. */
  public static long of(@Nullable Object value) {
    long contents = 0;
    if (value instanceof byte[] bytes) {
      contents = bytes.length;
    } else if (value instanceof UTF8String string) {
      contents = 32L + string.numBytes();
    } else if (value instanceof UnsafeArrayData array) {
      contents = array.getSizeInBytes();
    } else if (value instanceof UnsafeRow row) {
      contents = row.getSizeInBytes();
    } else if (value instanceof GenericArrayData array) {
      contents = ofElements(array.array(), SAMPLED_ELEMENTS);
    } else if (value instanceof MapData map) {
      contents = of(map.keyArray()) + of(map.valueArray());
    } else if (value instanceof GenericInternalRow row) {
      contents = ofElements(row.values(), row.numFields());
    } else if (value instanceof VariantVal variant) {
      contents = (long) variant.getValue().length + variant.getMetadata().length;
    }
    return 24 + contents;
  }

  private static long ofElements(@Nullable Object[] elements, int mostSampled) {
    int sampled = Math.min(elements.length, mostSampled);
    long bytes = 0;
    for (int i = 0; i < sampled; i++) {
      bytes += of(elements[(int) ((long) i * elements.length / sampled)]);
    }
    return sampled == 0 ? 0 : bytes * elements.length / sampled;
  }

  /**
   * Reads every column, and weighs its strings and objects as if each row had a copy of its own.
   * That can be far more than a dictionary takes.
   */
  public static long ofCopies(Batch batch) {
    long bytes = 0;
    for (int i = 0; i < batch.width(); i++) {
      Vector values = batch.column(i);
      if (values instanceof StringVector strings) {
        for (int row = 0; row < batch.size; row++) {
          bytes += strings.isNull(row) ? 0 : strings.pool.length(strings.entries[row]);
        }
      } else if (values instanceof ObjectVector) {
        bytes += values.bytes();
      }
    }
    return bytes;
  }
}
