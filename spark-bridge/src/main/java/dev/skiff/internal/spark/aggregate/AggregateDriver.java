package dev.skiff.internal.spark.aggregate;

import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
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
   * Returns a driver for one thread, which takes over the function.
   *
   * @param input the columns of the rows that {@link #update} gets
   * @param compiled whether there are enough rows to pay for generating a class
   */
  static AggregateDriver of(
      DeclarativeAggregate function, List<Attribute> input, boolean compiled) {
    return new DeclarativeDriver(function, input, compiled);
  }

  /** Returns a driver for one thread, which takes over a function that is bound to its input. */
  static AggregateDriver of(ImperativeAggregate bound) {
    return new ImperativeDriver(bound);
  }
}
