package dev.skiff.internal.column;

import com.google.common.base.Suppliers;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.apache.spark.sql.types.DataType;

/** One column of several batches, copied into one vector when it is first read. */
final class Concatenation implements Column {
  private final Supplier<Vector> whole;
  private final boolean mayHaveNulls;

  Concatenation(List<Batch> batches, int index, DataType type, int size, LongConsumer reserve) {
    boolean nulls = false;
    for (Batch batch : batches) {
      nulls |= batch.source(index).mayHaveNulls();
    }
    mayHaveNulls = nulls;
    whole =
        Suppliers.memoize(
            () -> {
              VectorBuilder builder = VectorBuilder.of(type, size);
              long reserved = 0;
              for (Batch batch : batches) {
                builder.addAll(batch.read(index), batch.size);
                reserve.accept(builder.bytes() - reserved);
                reserved = builder.bytes();
              }
              Vector vector = builder.build();
              vector.charge();
              return vector;
            });
  }

  @Override
  public Vector load(int size) {
    return whole.get();
  }

  @Override
  public Vector gather(int[] rows, int size) {
    return whole.get().gather(rows, size);
  }

  @Override
  public boolean mayHaveNulls() {
    return mayHaveNulls;
  }
}
