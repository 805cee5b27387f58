package dev.skiff.internal.aggregate;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.Vector;
import dev.skiff.internal.column.VectorBuilder;
import dev.skiff.internal.kernel.Kernels;
import dev.skiff.internal.kernel.RowView;
import dev.skiff.internal.run.GiveUp;
import dev.skiff.internal.spark.AggregateDriver;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Collect;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.ImperativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.TypedAggregateWithHashMapAsBuffer;

/** An aggregate function without a kernel, run by Spark's own code with a buffer row per group. */
final class BridgedAggregate extends Accumulator {
  /** Above this many rows, compiling the update beats interpreting it. */
  private static final long COMPILED_ROWS = 50_000;

  private static final int BYTES_PER_BUFFER = 160;

  private final Expression function;
  private final Kernels kernels;
  private final AggregateDriver driver;
  private final RowView view;
  private final boolean keepsValues;
  private final List<InternalRow> buffers = new ArrayList<>();
  private long valueBytes;

  /** {@code kernels} must be over the columns {@code input}, which each batch of arguments has. */
  BridgedAggregate(
      AggregateFunction function, List<Attribute> input, Kernels kernels, long expectedRows) {
    this.function = (Expression) function;
    this.kernels = kernels;
    driver =
        GiveUp.onError(
            () ->
                function instanceof DeclarativeAggregate declarative
                    ? AggregateDriver.of(
                        (DeclarativeAggregate) kernels.copy(declarative),
                        input,
                        expectedRows > COMPILED_ROWS)
                    : AggregateDriver.of((ImperativeAggregate) kernels.bind(function)));
    view = new RowView(input.stream().map(Attribute::dataType).toList());
    keepsValues =
        function instanceof Collect<?> || function instanceof TypedAggregateWithHashMapAsBuffer;
  }

  @Override
  void resize(int capacity) {}

  private InternalRow buffer(int group) {
    while (buffers.size() <= group) {
      buffers.add(driver.newBuffer());
    }
    return buffers.get(group);
  }

  @Override
  public void add(int[] groups, Batch arguments, int from, int to) {
    kernels.foreign(
        function,
        () -> {
          for (int i = from; i < to; i++) {
            driver.update(buffer(groups[i]), view.at(arguments, i));
          }
          return this;
        });
    for (int i = 0; keepsValues && i < arguments.width(); i++) {
      valueBytes += 32L * (to - from) + arguments.column(i).charge();
    }
  }

  @Override
  void merge(int group, Accumulator other, int otherGroup) {
    kernels.foreign(
        function,
        () -> {
          driver.merge(buffer(group), ((BridgedAggregate) other).buffer(otherGroup));
          return this;
        });
  }

  @Override
  public Vector result() {
    return kernels.foreign(
        function,
        () -> {
          VectorBuilder results = VectorBuilder.of(function.dataType(), groupCount);
          for (int group = 0; group < groupCount; group++) {
            results.add(driver.evaluate(buffer(group)));
          }
          return results.build();
        });
  }

  @Override
  public long bytes() {
    return (long) BYTES_PER_BUFFER * groupCount + valueBytes;
  }
}
