package dev.skiff.internal.rewrite.sliding;

import org.apache.spark.sql.catalyst.InternalRow;

/** Counts the rows in which no argument is null. */
public final class CountSlider extends Slider {
  public CountSlider(int arity) {
    super(arity);
  }

  @Override
  void push(InternalRow arguments) {}

  @Override
  void pop() {}

  @Override
  void evaluate(InternalRow target, int ordinal) {
    target.setLong(ordinal, size());
  }
}
