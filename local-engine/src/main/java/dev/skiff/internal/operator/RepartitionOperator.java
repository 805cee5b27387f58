package dev.skiff.internal.operator;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.LongVector;
import dev.skiff.internal.column.Selection;
import dev.skiff.internal.operator.sort.RowOrder;
import dev.skiff.internal.operator.sort.SortKey;
import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.RowOperator;
import dev.skiff.internal.run.Run;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * Deals rows out to partitions, in each of which they keep their order. Unless their number is
 * stated, it follows from the rows.
 */
public record RepartitionOperator(Operator child, Optional<Integer> stated, Placement placement)
    implements RowOperator {
  /** Chooses each row's partition. */
  @FunctionalInterface
  public interface Placement {
    long[] partitions(Run run, Batch rows, int count);

    static Placement evenly() {
      return (run, rows, count) ->
          LongStream.range(0, rows.size).map(row -> row * count / rows.size).toArray();
    }

    /** Places rows by a column of hashes that are not negative. */
    static Placement byColumn(int column) {
      return (run, rows, count) ->
          Arrays.stream(((LongVector) rows.column(column)).values, 0, rows.size)
              .map(hash -> hash % count)
              .toArray();
    }

    /** Makes ranges of about equal size, none of which parts equal keys. */
    static Placement byRange(List<SortKey> keys) {
      return (run, rows, count) -> {
        RowOrder order = new RowOrder(run, rows, keys);
        int[] sorted = order.first(rows.size).rows();
        boolean[] starts = order.starts(keys.size());
        long[] partitions = new long[rows.size];
        for (int i = 0; i < rows.size; i++) {
          partitions[sorted[i]] =
              starts[i] ? (long) i * count / rows.size : partitions[sorted[i - 1]];
        }
        return partitions;
      };
    }
  }

  @Override
  public Flow open(Run run) {
    Batch all = run.concat(run.collect(run.open(child)), types());
    int count = stated.orElse(run.partitionsFor(all.size));
    run.reserve(12L * all.size + 256L * count);
    long[] placed = placement.partitions(run, all, count);
    int[] parts = Arrays.stream(placed, 0, all.size).mapToInt(part -> (int) part).toArray();
    return Flow.ofPartitions(
        Selection.byPart(parts, count).stream().map(rows -> List.of(all.select(rows))).toList());
  }
}
