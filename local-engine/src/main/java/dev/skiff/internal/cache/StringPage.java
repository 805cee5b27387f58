package dev.skiff.internal.cache;

import dev.skiff.internal.column.Selection;
import dev.skiff.internal.column.StringPool;
import dev.skiff.internal.column.StringVector;
import dev.skiff.internal.column.Vector;
import org.apache.arrow.vector.FieldVector;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** A page of a {@code VarCharVector}, for strings that seldom repeat. */
final class StringPage extends ArrowPage {
  private final long offsets;

  StringPage(FieldVector arrow, Vector values, int first, int size) {
    super(arrow, values, first, size);
    offsets = arrow.getOffsetBufferAddress() + 4L * first;
  }

  @Override
  public Vector load(int size) {
    int start = offset(0);
    int[] ends = new int[size + 2];
    for (int i = 1; i <= size; i++) {
      ends[i] = offset(i) - start;
    }
    byte[] bytes = new byte[ends[size]];
    Platform.copyMemory(null, data + start, bytes, Platform.BYTE_ARRAY_OFFSET, bytes.length);
    return vector(bytes, ends, size, nulls(size));
  }

  @Override
  public Vector gather(int[] rows, int size) {
    int[] ends = new int[size + 2];
    for (int i = 0; i < size; i++) {
      ends[i + 1] = Math.addExact(ends[i], offset(rows[i] + 1) - offset(rows[i]));
    }
    byte[] bytes = new byte[ends[size]];
    for (int i = 0; i < size; i++) {
      Platform.copyMemory(
          null,
          data + offset(rows[i]),
          bytes,
          Platform.BYTE_ARRAY_OFFSET + (long) ends[i],
          ends[i + 1] - ends[i]);
    }
    return vector(bytes, ends, size, nulls(rows, size));
  }

  private static Vector vector(byte[] bytes, int[] ends, int size, boolean @Nullable [] nulls) {
    return new StringVector(
        new StringPool(bytes, ends, Math.max(1, size), false),
        Selection.range(0, size).rows(),
        nulls);
  }

  private int offset(int row) {
    return Platform.getInt(null, offsets + 4L * row);
  }
}
