package dev.skiff.internal.frame;

import static java.lang.ref.Reference.reachabilityFence;

import com.google.common.base.Suppliers;
import java.util.function.Supplier;
import org.apache.arrow.vector.LargeVarBinaryVector;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructField;

/**
 * A column of variable width. Arrow can only append such values, so the result's stay in a vector,
 * and later writes are kept beside it on the heap.
 */
final class VariableCells extends Cells {
  private static final int ARRAY_HEADER_BYTES = 16;

  private final ByteCodec codec;
  private final LargeVarBinaryVector loaded;
  private final Supplier<byte[][]> written;
  private volatile boolean anyWritten;

  VariableCells(StructField field, int size, FrameBudget budget) {
    super(field, size, 0, budget);
    codec = new ByteCodec(type);
    loaded = lease.binaryVector(size);
    written =
        Suppliers.memoize(
            () -> {
              lease.reserve((long) Integer.BYTES * size);
              return new byte[size][];
            });
  }

  @Override
  Object read(int row) {
    byte[] bytes = anyWritten ? written.get()[row] : null;
    try {
      return codec.decode(bytes == null ? loaded.get(row) : bytes);
    } finally {
      reachabilityFence(this);
    }
  }

  @Override
  void write(int row, Object value) {
    byte[] bytes = codec.encode(value);
    byte[][] rows = written.get();
    check(row);
    lease.reserve(bytes.length - (rows[row] == null ? -ARRAY_HEADER_BYTES : rows[row].length));
    rows[row] = bytes;
    if (!anyWritten) {
      anyWritten = true;
    }
    markPresent(row);
  }

  @Override
  int load(int row, InternalRow source, int ordinal) {
    byte[] bytes = codec.encode(source.get(ordinal, type));
    check(row);
    lease.reserve(bytes.length);
    loaded.setSafe(row, bytes);
    markPresent(row);
    return bytes.length;
  }
}
