package dev.skiff.internal.spark.aggregate;

import dev.skiff.internal.spark.Scala;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.SpecificInternalRow;
import org.apache.spark.sql.catalyst.expressions.aggregate.ImperativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.TypedImperativeAggregate;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** Calls the methods of an {@code ImperativeAggregate}. */
final class ImperativeDriver implements AggregateDriver {
  private final ImperativeAggregate function;
  private final Seq<DataType> bufferTypes;

  ImperativeDriver(ImperativeAggregate bound) {
    function = bound.withNewMutableAggBufferOffset(0).withNewInputAggBufferOffset(0);
    bufferTypes =
        Scala.seq(
            Scala.list(function.aggBufferAttributes()).stream()
                .map(AttributeReference::dataType)
                .toList());
  }

  @Override
  public InternalRow newBuffer() {
    InternalRow buffer = new SpecificInternalRow(bufferTypes);
    function.initialize(buffer);
    return buffer;
  }

  @Override
  public void update(InternalRow buffer, InternalRow input) {
    function.update(buffer, input);
  }

  @Override
  public void merge(InternalRow buffer, InternalRow partial) {
    if (function instanceof TypedImperativeAggregate<?> typed) {
      typed.serializeAggregateBufferInPlace(partial);
      // The bytes may be the function's own scratch buffer, which the next call overwrites.
      if (!partial.isNullAt(0)) {
        partial.update(0, partial.getBinary(0).clone());
      }
    }
    function.merge(buffer, partial);
  }

  @Override
  public @Nullable Object evaluate(InternalRow buffer) {
    return function.eval(buffer);
  }
}
