package dev.skiff.internal.spark;

import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.ImperativeAggregate;
import org.jspecify.annotations.Nullable;

/**
 * Drives one of Spark's aggregate functions over buffers, as its partial and final operators do.
 */
public interface AggregateDriver {
  InternalRow newBuffer();

  void update(InternalRow buffer, InternalRow input);

  /**
   * Merges a partial buffer, which is used up, through the serialised form that a shuffle would
   * carry.
   */
  void merge(InternalRow buffer, InternalRow partial);

  @Nullable Object evaluate(InternalRow buffer);

  /**
   * Returns a driver for one thread.
   *
   * @param bind gives a private copy of an expression, bound to the rows that {@link #update} gets
   * @param compiled whether there are enough rows to pay for generating a class
   */
  static AggregateDriver of(
      AggregateFunction function,
      List<Attribute> input,
      UnaryOperator<Expression> bind,
      boolean compiled) {
    if (function instanceof DeclarativeAggregate declarative) {
      return new DeclarativeDriver(declarative, input, bind, compiled);
    }
    return new ImperativeDriver((ImperativeAggregate) bind.apply((Expression) function));
  }
}
