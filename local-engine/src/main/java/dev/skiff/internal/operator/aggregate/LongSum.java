package dev.skiff.internal.operator.aggregate;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.LongVector;
import dev.skiff.internal.column.Vector;
import dev.skiff.internal.run.GiveUp;
import java.util.Arrays;

/** Sums integers, wrapping around or failing on a passing overflow. */
final class LongSum extends Accumulator {
  private final boolean checked;
  private long[] sums = new long[0];
  private long[] counts = new long[0];

  LongSum(boolean checked) {
    this.checked = checked;
  }

  @Override
  void resize(int capacity) {
    sums = Arrays.copyOf(sums, capacity);
    counts = Arrays.copyOf(counts, capacity);
  }

  @Override
  public void add(int[] groups, Batch arguments, int from, int to) {
    LongVector input = (LongVector) arguments.column(0);
    for (int i = from; i < to; i++) {
      if (!input.isNull(i)) {
        add(groups[i], input.values[i], 1);
      }
    }
  }

  private void add(int group, long value, long count) {
    long sum = sums[group] + value;
    if (((sums[group] ^ sum) & (value ^ sum)) < 0 && checked) {
      throw GiveUp.dataError("a sum overflowed");
    }
    sums[group] = sum;
    counts[group] += count;
  }

  @Override
  void merge(int group, Accumulator other, int otherGroup) {
    add(group, ((LongSum) other).sums[otherGroup], ((LongSum) other).counts[otherGroup]);
  }

  @Override
  public Vector result() {
    return new LongVector(sums, empty(counts));
  }
}
