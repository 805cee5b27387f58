package dev.skiff.internal.rewrite.sliding;

import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;

/**
 * Sums or averages doubles. While a frame has only whole numbers, and too little of them to round,
 * any order gives the same bits, so a running sum serves. That covers {@code avg} of integers.
 */
final class DoubleSlider extends OrderedSlider {
  private static final int UNIT_BITS = 20;

  /** How many units a double holds without rounding. */
  private static final long EXACT_UNITS = 1L << (53 - UNIT_BITS);

  private final double[] sums = new double[BLOCK];
  private final boolean average;
  private long wholeSum;

  /** A bound on every partial sum, in units. */
  private long magnitude;

  DoubleSlider(boolean average) {
    super(1);
    this.average = average;
  }

  @Override
  void push(InternalRow arguments) {
    super.push(arguments);
    count(arguments.getDouble(0), 1);
  }

  @Override
  void pop() {
    count(values[0][head], -1);
    super.pop();
  }

  private void count(double value, int sign) {
    long whole = (long) value;
    wholeSum += sign * whole;
    long units = (double) whole == value ? Math.abs(whole) >>> UNIT_BITS : EXACT_UNITS;
    magnitude += sign * (1 + Math.min(EXACT_UNITS, units));
  }

  @Override
  void evaluate(int slot) {
    if (size() > 0 && magnitude <= EXACT_UNITS) {
      results[slot] = result((double) wholeSum, size());
    } else {
      super.evaluate(slot);
    }
  }

  @Override
  void clear(int count) {
    Arrays.fill(sums, 0, count, 0);
  }

  @Override
  void update(int row, int firstLane, int endLane) {
    double value = values[0][row];
    for (int lane = firstLane; lane < endLane; lane++) {
      sums[lane] += value;
    }
  }

  @Override
  Object result(int lane, int firstRow, int rows) {
    return result(sums[lane], rows);
  }

  private double result(double sum, int rows) {
    return average ? sum / rows : sum;
  }
}
