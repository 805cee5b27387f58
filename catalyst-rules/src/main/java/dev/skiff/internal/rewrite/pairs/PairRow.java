package dev.skiff.internal.rewrite.pairs;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecificInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Builds a task's output rows, each in the place of the one before. */
final class PairRow {
  private final DataType orderType;
  private final UTF8String[] names;
  private final InternalRow output;
  private final UnsafeProjection pack;

  PairRow(PairQuery query, StructType schema) {
    orderType = schema.fields()[PairQuery.ORDER].dataType();
    names = query.names().stream().map(UTF8String::fromString).toArray(UTF8String[]::new);
    output = new SpecificInternalRow(schema);
    pack = UnsafeProjection.create(schema);
  }

  @Nullable Object order(InternalRow slice) {
    return slice.isNullAt(TileSlices.ORDER) ? null : slice.get(TileSlices.ORDER, orderType);
  }

  /** Sets the last row of the windows that follow. */
  void endWith(InternalRow slice) {
    output.update(PairQuery.ORDER, order(slice));
  }

  /** NaN stands for null. */
  InternalRow of(int left, int right, double value) {
    output.update(PairQuery.LEFT, names[left]);
    output.update(PairQuery.RIGHT, names[right]);
    if (Double.isNaN(value)) {
      output.setNullAt(PairQuery.VALUE);
    } else {
      output.setDouble(PairQuery.VALUE, value);
    }
    return pack.apply(output);
  }
}
