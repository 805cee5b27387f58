package dev.skiff.internal.operator.aggregate;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.DoubleVector;
import dev.skiff.internal.column.LongVector;
import dev.skiff.internal.column.Vector;
import java.util.Arrays;

/**
 * The least or greatest of longs or doubles. Of equal values, such as the two zeros, the first
 * stays.
 */
final class NumberExtreme extends Accumulator {
  private final boolean floating;

  /** All ones for a maximum, which reverses the order of whatever it is XORed with. */
  private final long flip;

  private long[] ranks = new long[0];
  private long[] counts = new long[0];
  private double[] doubles = new double[0];

  NumberExtreme(boolean floating, boolean maximum) {
    this.floating = floating;
    flip = maximum ? -1 : 0;
  }

  @Override
  void resize(int capacity) {
    ranks = Arrays.copyOf(ranks, capacity);
    counts = Arrays.copyOf(counts, capacity);
    doubles = Arrays.copyOf(doubles, floating ? capacity : 0);
  }

  @Override
  public void add(int[] groups, Batch arguments, int from, int to) {
    Vector input = arguments.column(0);
    if (input instanceof LongVector longs) {
      for (int i = from; i < to; i++) {
        if (!input.isNull(i)) {
          offer(groups[i], longs.values[i] ^ flip);
        }
      }
    } else {
      double[] values = ((DoubleVector) input).values;
      for (int i = from; i < to; i++) {
        if (!input.isNull(i) && offer(groups[i], DoubleVector.ordinal(values[i]) ^ flip)) {
          doubles[groups[i]] = values[i];
        }
      }
    }
  }

  private boolean offer(int group, long rank) {
    if (rank >= ranks[group] && counts[group] != 0) {
      return false;
    }
    ranks[group] = rank;
    counts[group] = 1;
    return true;
  }

  @Override
  void merge(int group, Accumulator other, int otherGroup) {
    NumberExtreme that = (NumberExtreme) other;
    if (that.counts[otherGroup] != 0 && offer(group, that.ranks[otherGroup]) && floating) {
      doubles[group] = that.doubles[otherGroup];
    }
  }

  @Override
  public Vector result() {
    if (floating) {
      return new DoubleVector(doubles, empty(counts));
    }
    for (int group = 0; group < groupCount; group++) {
      ranks[group] ^= flip;
    }
    return new LongVector(ranks, empty(counts));
  }
}
