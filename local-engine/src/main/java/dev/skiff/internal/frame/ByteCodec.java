package dev.skiff.internal.frame;

import com.google.common.base.Suppliers;
import dev.skiff.internal.spark.Values;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Turns Catalyst values of variable width into bytes and back. Text is its own bytes. The rest is
 * packed as Spark packs a row, which unlike Arrow's types holds every value exactly.
 */
final class ByteCodec {
  private final DataType type;
  private final Supplier<UnaryOperator<InternalRow>> packer;

  ByteCodec(DataType type) {
    this.type = type;
    packer = Suppliers.memoize(() -> Values.packer(List.of(type)));
  }

  /** Returns bytes that nothing else will change. */
  byte[] encode(Object value) {
    if (type instanceof StringType) {
      return ((UTF8String) value).getBytes();
    } else if (type instanceof BinaryType) {
      return ((byte[]) value).clone();
    }
    synchronized (this) {
      InternalRow packed = packer.get().apply(new GenericInternalRow(new Object[] {value}));
      return ((UnsafeRow) packed).copy().getBytes();
    }
  }

  Object decode(byte[] bytes) {
    if (type instanceof StringType) {
      return UTF8String.fromBytes(bytes);
    } else if (type instanceof BinaryType) {
      return bytes.clone();
    }
    UnsafeRow packed = new UnsafeRow(1);
    packed.pointTo(bytes, Platform.BYTE_ARRAY_OFFSET, bytes.length);
    return packed.get(0, type);
  }
}
