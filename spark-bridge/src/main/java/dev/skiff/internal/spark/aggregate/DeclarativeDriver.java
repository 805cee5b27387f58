package dev.skiff.internal.spark.aggregate;

import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Values;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InterpretedMutableProjection;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.MutableProjection;
import org.apache.spark.sql.catalyst.expressions.MutableProjection$;
import org.apache.spark.sql.catalyst.expressions.SpecificInternalRow;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** Evaluates the expressions by which a {@code DeclarativeAggregate} defines itself. */
final class DeclarativeDriver implements AggregateDriver {
  private final List<DataType> bufferTypes;
  private final JoinedRow joined = new JoinedRow();
  private final MutableProjection initial;
  private final MutableProjection update;
  private final MutableProjection merge;
  private final MutableProjection result;
  private final DataType resultType;
  private final UnaryOperator<InternalRow> packer;

  DeclarativeDriver(DeclarativeAggregate function, List<Attribute> input, boolean compiled) {
    List<Attribute> buffer = List.copyOf(Scala.list(function.aggBufferAttributes()));
    bufferTypes = buffer.stream().map(Attribute::dataType).toList();
    initial = projection(function.initialValues(), List.of(), List.of(), false);
    update = projection(function.updateExpressions(), input, buffer, compiled);
    merge =
        projection(
            function.mergeExpressions(),
            List.copyOf(Scala.list(function.inputAggBufferAttributes())),
            buffer,
            false);
    result =
        projection(Scala.seq(List.of(function.evaluateExpression())), List.of(), buffer, false);
    resultType = function.dataType();
    packer = Values.packer(bufferTypes);
  }

  private static MutableProjection projection(
      Seq<Expression> values, List<Attribute> left, List<Attribute> right, boolean compiled) {
    Seq<Attribute> input = Scala.seq(Stream.concat(left.stream(), right.stream()).toList());
    MutableProjection projection =
        compiled
            ? MutableProjection$.MODULE$.create(values, input)
            : new InterpretedMutableProjection(values, input);
    projection.initialize(0);
    return projection;
  }

  @Override
  public InternalRow newBuffer() {
    return initial
        .target(new SpecificInternalRow(Scala.seq(bufferTypes)))
        .apply(InternalRow.empty());
  }

  @Override
  public void update(InternalRow buffer, InternalRow input) {
    update.target(buffer).apply(joined.apply(input, buffer));
  }

  @Override
  public void merge(InternalRow buffer, InternalRow partial) {
    // Packing turns a decimal that has outgrown its type into the null that marks an overflow.
    merge.target(buffer).apply(joined.apply(packer.apply(partial), buffer));
  }

  @Override
  public @Nullable Object evaluate(InternalRow buffer) {
    InternalRow row = result.apply(buffer);
    return row.isNullAt(0) ? null : row.get(0, resultType);
  }
}
