package dev.skiff.internal.statistics;

import java.util.List;
import java.util.Map;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A summary of one column, with values in Catalyst's form. A type whose values are not summarised
 * has only its share of nulls.
 *
 * @param nulls the share of the rows that are null
 * @param frequent the commonest values, each with its share of the rows that are not null
 * @param histogram the middle values of equally full buckets, in ascending order
 * @param sampled whether only some of the rows were seen
 */
public record ColumnStatistics(
    DataType type,
    double nulls,
    double distinct,
    @Nullable Object min,
    @Nullable Object max,
    Map<Object, Double> frequent,
    List<Object> histogram,
    boolean sampled) {
  /** Strings are kept up to this many characters. */
  public static final int LONGEST_STRING = 32;

  public boolean hasValues() {
    return !histogram.isEmpty();
  }

  /** Returns the column as it is after grouping by it, when no value is frequent any more. */
  ColumnStatistics evenlySpread() {
    return new ColumnStatistics(type, nulls, distinct, min, max, Map.of(), histogram, sampled);
  }

  /** Returns the share of the rows that are not null which hold this value. */
  double shareOf(Object value) {
    Double share =
        frequent.get(value instanceof UTF8String text ? text.substring(0, LONGEST_STRING) : value);
    if (share != null) {
      return share;
    }
    double others = 1 - frequent.values().stream().mapToDouble(Double::doubleValue).sum();
    return Math.max(0, others) / Math.max(1, distinct - frequent.size());
  }
}
