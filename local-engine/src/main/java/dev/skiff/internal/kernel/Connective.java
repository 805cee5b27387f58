package dev.skiff.internal.kernel;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.LongVector;
import dev.skiff.internal.column.Selection;
import dev.skiff.internal.column.Vector;
import java.util.Arrays;

/**
 * AND and OR in three-valued logic. The right side sees only the rows that the left leaves open.
 *
 * @param decisive the value of one side that settles the result: true for OR, false for AND
 */
record Connective(Kernel left, Kernel right, boolean decisive) implements Kernel {
  @Override
  public Vector evaluate(Batch batch) {
    LongVector first = (LongVector) left.evaluate(batch);
    long settled = decisive ? 1 : 0;
    int[] open = new int[batch.size];
    int count = 0;
    for (int i = 0; i < open.length; i++) {
      open[count] = i;
      count += first.isNull(i) || first.values[i] != settled ? 1 : 0;
    }
    if (count == 0) {
      return first;
    }
    LongVector second = (LongVector) right.evaluate(batch.filter(new Selection(open, count)));
    long[] values = Arrays.copyOf(first.values, batch.size);
    for (int i = 0; i < count; i++) {
      values[open[i]] = second.values[i];
    }
    if (first.nulls == null && second.nulls == null) {
      return new LongVector(values, null);
    }
    boolean[] nulls = new boolean[batch.size];
    for (int i = 0; i < count; i++) {
      nulls[open[i]] = second.isNull(i) || (first.isNull(open[i]) && second.values[i] != settled);
    }
    return new LongVector(values, nulls);
  }

  @Override
  public Selection select(Batch batch) {
    if (!decisive) {
      // The right side may fail where the left is null, so selecting on the left is not enough.
      return Kernel.super.select(batch);
    }
    Selection first = left.select(batch);
    if (first.size == batch.size) {
      return first;
    }
    Selection open = first.complement(batch.size);
    Selection second = right.select(batch.filter(open));
    return second.size == 0
        ? first
        : open.then(second.complement(open.size)).complement(batch.size);
  }
}
