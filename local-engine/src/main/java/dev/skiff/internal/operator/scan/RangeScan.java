package dev.skiff.internal.operator.scan;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.LongVector;
import dev.skiff.internal.run.Batches;
import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.Run;
import dev.skiff.internal.run.Split;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;

/** Counts from {@code start} in {@code size} steps, in the slices that Spark's range would have. */
public record RangeScan(List<Attribute> output, long start, long step, long size, int slices)
    implements Operator {
  /** Bounds the list of splits for a huge range under a LIMIT. */
  private static final int MAX_SPLITS_PER_SLICE = 64;

  @Override
  public Flow open(Run run) {
    List<Split> splits = new ArrayList<>();
    for (int slice = 0; slice < slices; slice++) {
      long end = boundary(slice + 1);
      long from = boundary(slice);
      long stride = Math.max(Split.ROWS, (end - from) / MAX_SPLITS_PER_SLICE);
      while (from < end) {
        long first = from;
        long count = Math.min(stride, end - from);
        splits.add(
            new Split(
                slice,
                Math.min(count, Integer.MAX_VALUE),
                () -> batches(run, first, first + count)));
        from += count;
      }
    }
    return new Flow(size == 0 ? 0 : slices, splits);
  }

  private long boundary(int slice) {
    return size / slices * slice + size % slices * slice / slices;
  }

  private Batches batches(Run run, long from, long to) {
    long[] next = {from};
    return () -> {
      run.checkpoint();
      long[] values = new long[(int) Math.min(Batch.ROWS, to - next[0])];
      long first = start + next[0] * step;
      for (int i = 0; i < values.length; i++) {
        values[i] = first + i * step;
      }
      next[0] += values.length;
      return values.length == 0 ? null : Batch.of(values.length, new LongVector(values, null));
    };
  }
}
