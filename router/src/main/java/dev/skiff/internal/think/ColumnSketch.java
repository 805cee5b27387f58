package dev.skiff.internal.think;

import dev.skiff.internal.cache.KeyRanges;
import dev.skiff.internal.column.DoubleVector;
import dev.skiff.internal.column.Kind;
import dev.skiff.internal.column.LongVector;
import dev.skiff.internal.column.StringPool;
import dev.skiff.internal.column.StringVector;
import dev.skiff.internal.column.Vector;
import dev.skiff.internal.spark.Values;
import dev.skiff.internal.statistics.ColumnStatistics;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.datasketches.common.ArrayOfItemsSerDe;
import org.apache.datasketches.common.ArrayOfLongsSerDe;
import org.apache.datasketches.common.ArrayOfStringsSerDe;
import org.apache.datasketches.frequencies.ErrorType;
import org.apache.datasketches.frequencies.ItemsSketch;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.hll.TgtHllType;
import org.apache.datasketches.kll.KllItemsSketch;
import org.apache.datasketches.quantilescommon.QuantileSearchCriteria;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Summarises the values of one column as they pass. Every row counts towards the nulls, the
 * extremes and the distinct values. Ever fewer, picked at random, go into the other sketches.
 */
final class ColumnSketch {
  private static final int ROWS_BEFORE_THINNING = 8192;
  private static final int MOST_FREQUENT = 16;
  private static final int NUMBER_BUCKETS = 64;
  private static final int STRING_BUCKETS = 32;

  /** The weighted picks, as longs that are ordered as the values are, or as strings. */
  private static final class Picks<T extends Comparable<T>> {
    final KllItemsSketch<T> quantiles;
    final ItemsSketch<T> counts = new ItemsSketch<>(256);

    Picks(ArrayOfItemsSerDe<T> serializer) {
      quantiles = KllItemsSketch.newHeapInstance(Comparator.naturalOrder(), serializer);
    }

    void add(T value, long weight) {
      quantiles.update(value, weight);
      counts.update(value, weight);
    }

    Map<Object, Double> frequent(Function<T, Object> box) {
      Map<Object, Double> frequent = new LinkedHashMap<>();
      long total = counts.getStreamLength();
      // A value that is rarer than this may owe its place to the weight of one pick.
      Stream.of(
              counts.getFrequentItems(
                  Math.max(total / 100, counts.getMaximumError()), ErrorType.NO_FALSE_POSITIVES))
          .limit(MOST_FREQUENT)
          .forEach(
              row -> frequent.put(box.apply(row.getItem()), (double) row.getEstimate() / total));
      return frequent;
    }

    List<Object> histogram(int buckets, Function<T, Object> box) {
      return IntStream.range(0, buckets)
          .mapToObj(
              i ->
                  box.apply(
                      quantiles.getQuantile((i + 0.5) / buckets, QuantileSearchCriteria.INCLUSIVE)))
          .toList();
    }
  }

  private final DataType type;
  private final HllSketch distinct = new HllSketch(12, TgtHllType.HLL_8);
  private final Picks<Long> numbers = new Picks<>(new ArrayOfLongsSerDe());
  private final Picks<String> strings = new Picks<>(new ArrayOfStringsSerDe());
  private final SplittableRandom random = new SplittableRandom(0);
  private long rows;
  private long values;
  private long nextPick;
  private long min = Long.MAX_VALUE;
  private long max = Long.MIN_VALUE;
  private @Nullable UTF8String first;
  private @Nullable UTF8String last;

  ColumnSketch(DataType type) {
    this.type = type;
  }

  /** Whether the values of a type are summarised, and not only its nulls. */
  private static boolean summarises(DataType type) {
    return Kind.isAlwaysLong(type) || Kind.of(type).isFloating() || Values.isPlainString(type);
  }

  long rows() {
    return rows;
  }

  void add(Vector vector, int size) {
    boolean summarised = summarises(type);
    for (int row = 0; row < size; row++) {
      if (vector.isNull(row)) {
        continue;
      }
      if (summarised && vector instanceof StringVector texts) {
        add(texts.pool, texts.entries[row]);
      } else if (summarised) {
        add(KeyRanges.Keying.ORDERED.key(vector, row));
      }
      values++;
    }
    rows += size;
  }

  private void add(long key) {
    distinct.update(key);
    min = Math.min(min, key);
    max = Math.max(max, key);
    if (values == nextPick) {
      numbers.add(key, skip());
    }
  }

  private void add(StringPool pool, int entry) {
    distinct.update(
        XXH64.hashUnsafeBytes(
            pool.bytes,
            Platform.BYTE_ARRAY_OFFSET + (long) pool.offsets[entry],
            pool.length(entry),
            0));
    UTF8String text = pool.get(entry);
    if (first == null || text.binaryCompare(first) < 0) {
      first = text.copy();
    }
    if (last == null || text.binaryCompare(last) > 0) {
      last = text.copy();
    }
    if (values == nextPick) {
      strings.add(shorten(text).toString(), skip());
    }
  }

  /** Chooses the next pick, and returns how many values this one stands for. */
  private long skip() {
    long gap = 1 + random.nextLong(1 + 2 * (values / ROWS_BEFORE_THINNING));
    nextPick += gap;
    return gap;
  }

  /** Returns the summary of a column of {@code allRows} rows, of which those added are a sample. */
  ColumnStatistics finish(double allRows) {
    double nulls = rows == 0 ? 0 : 1 - (double) values / rows;
    boolean sampled = allRows > rows;
    if (values == 0 || !summarises(type)) {
      return new ColumnStatistics(type, nulls, 0, null, null, Map.of(), List.of(), sampled);
    }
    double seen = Math.min(distinct.getEstimate(), (double) values);
    double count = sampled ? extrapolate(seen, allRows * (1 - nulls)) : seen;
    if (first != null && last != null) {
      return new ColumnStatistics(
          type,
          nulls,
          count,
          shorten(first),
          shorten(last),
          strings.frequent(UTF8String::fromString),
          strings.histogram(STRING_BUCKETS, UTF8String::fromString),
          sampled);
    }
    return new ColumnStatistics(
        type,
        nulls,
        count,
        box(min),
        box(max),
        numbers.frequent(this::box),
        numbers.histogram(NUMBER_BUCKETS, this::box),
        sampled);
  }

  /**
   * Finds how many equally common values would show as many distinct ones in a sample this large.
   */
  private double extrapolate(double seen, double allValues) {
    // Within the sketch's error, no value came twice.
    if (seen > 0.95 * values) {
      return allValues;
    }
    double low = seen;
    double high = allValues;
    while (high > low * 1.001) {
      double middle = Math.sqrt(low * high);
      if (middle * (1 - Math.pow(1 - values / allValues, allValues / middle)) < seen * 0.999) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private static UTF8String shorten(UTF8String text) {
    return text.substring(0, ColumnStatistics.LONGEST_STRING);
  }

  private Object box(long key) {
    Kind kind = Kind.of(type);
    // Taking the ordinal flips the same bits both ways.
    Vector one =
        kind.isFloating()
            ? new DoubleVector(
                new double[] {Double.longBitsToDouble(key ^ ((key >> 63) >>> 1))}, null)
            : new LongVector(new long[] {key}, null);
    return Objects.requireNonNull(kind.box(one, 0, type));
  }
}
