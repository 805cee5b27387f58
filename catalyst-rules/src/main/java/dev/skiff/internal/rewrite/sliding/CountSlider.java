package dev.skiff.internal.rewrite.sliding;

import org.apache.spark.sql.catalyst.InternalRow;

/** Counts the rows in which no argument is null. */
final class CountSlider extends Slider {
  CountSlider(int arity) {
    super(arity);
  }

  @Override
  void push(InternalRow arguments) {}

  @Override
  void pop() {}

  @Override
  void evaluate(int slot) {
    results[slot] = (long) size();
  }

  @Override
  long valueBytes() {
    return 0;
  }
}
