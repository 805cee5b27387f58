package dev.skiff.internal.rewrite.sliding;

import org.apache.spark.sql.catalyst.InternalRow;

/** Sums or averages doubles. */
public final class DoubleSlider extends MergingSlider {
  private static final int SUM = 0;

  /** The sum of the finite values' magnitudes. NaN and infinities act alike in any order. */
  private static final int MAGNITUDE = 1;

  private final LongQueue values = new LongQueue();
  private final boolean average;

  public DoubleSlider(boolean average) {
    super(1, MAGNITUDE + 1);
    this.average = average;
  }

  @Override
  void store(InternalRow arguments) {
    values.addDouble(arguments.getDouble(0));
  }

  @Override
  void discard() {
    values.remove();
  }

  @Override
  void single(int row, int state) {
    double value = values.getDouble(row);
    states[state + SUM] = 0.0 + value;
    states[state + MAGNITUDE] = Double.isFinite(value) ? Math.abs(value) : 0;
  }

  @Override
  void merge(int earlier, int later, int target) {
    states[target + SUM] = states[earlier + SUM] + states[later + SUM];
    states[target + MAGNITUDE] = states[earlier + MAGNITUDE] + states[later + MAGNITUDE];
  }

  @Override
  boolean finish(int state, InternalRow target, int ordinal) {
    writeSum(states[state + SUM], target, ordinal);
    return states[state + MAGNITUDE] < Double.MAX_VALUE / 2;
  }

  @Override
  void recompute(InternalRow target, int ordinal) {
    double sum = 0;
    for (int i = 0; i < values.size(); i++) {
      sum += values.getDouble(i);
    }
    writeSum(sum, target, ordinal);
  }

  private void writeSum(double sum, InternalRow target, int ordinal) {
    target.setDouble(ordinal, average ? sum / size() : sum);
  }
}
