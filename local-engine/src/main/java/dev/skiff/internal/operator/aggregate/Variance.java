package dev.skiff.internal.operator.aggregate;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.DoubleVector;
import dev.skiff.internal.column.Vector;
import dev.skiff.internal.spark.version.Shim;
import java.util.Arrays;

/** Variance and standard deviation by Welford's update, with the operations in Spark's order. */
final class Variance extends Accumulator {
  private final boolean sample;
  private final boolean root;
  private long[] counts = new long[0];
  private double[] means = new double[0];
  private double[] squares = new double[0];

  Variance(boolean sample, boolean root) {
    this.sample = sample;
    this.root = root;
  }

  @Override
  void resize(int capacity) {
    counts = Arrays.copyOf(counts, capacity);
    means = Arrays.copyOf(means, capacity);
    squares = Arrays.copyOf(squares, capacity);
  }

  @Override
  public void add(int[] groups, Batch arguments, int from, int to) {
    DoubleVector input = (DoubleVector) arguments.column(0);
    for (int i = from; i < to; i++) {
      if (!input.isNull(i)) {
        int group = groups[i];
        double distance = input.values[i] - means[group];
        double step = distance / (double) ++counts[group];
        means[group] += step;
        squares[group] += distance * (distance - step);
      }
    }
  }

  @Override
  void merge(int group, Accumulator other, int otherGroup) {
    Variance that = (Variance) other;
    double held = (double) counts[group];
    double added = (double) that.counts[otherGroup];
    if ((held == 0 || added == 0) && Shim.RUNNING.skipsEmptyMoments()) {
      counts[group] += that.counts[otherGroup];
      means[group] += that.means[otherGroup];
      squares[group] += that.squares[otherGroup];
      return;
    }
    double distance = that.means[otherGroup] - means[group];
    double step = held + added == 0 ? 0 : distance / (held + added);
    counts[group] += that.counts[otherGroup];
    means[group] += step * added;
    squares[group] = squares[group] + that.squares[otherGroup] + distance * step * held * added;
  }

  @Override
  public void copy(int group, int from) {
    counts[group] = counts[from];
    means[group] = means[from];
    squares[group] = squares[from];
  }

  @Override
  public Vector result() {
    for (int group = 0; group < groupCount; group++) {
      counts[group] = Math.max(0, counts[group] - (sample ? 1 : 0));
      double variance = squares[group] / (double) counts[group];
      squares[group] = root ? Math.sqrt(variance) : variance;
    }
    return new DoubleVector(squares, empty(counts));
  }
}
