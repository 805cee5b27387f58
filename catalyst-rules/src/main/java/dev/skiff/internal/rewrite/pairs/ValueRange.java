package dev.skiff.internal.rewrite.pairs;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;

/**
 * The results that a filter may keep: those within two bounds and outside a hole, which {@code
 * abs(corr) > 0.9} has. It can be wider than the filter, and never narrower.
 */
public record ValueRange(double low, double high, double holeLow, double holeHigh, boolean nulls) {
  public static ValueRange around(RangeSet<Double> closed, boolean nulls) {
    if (closed.isEmpty()) {
      return new ValueRange(Double.NaN, Double.NaN, 0, 0, nulls);
    }
    double holeLow = 0;
    double holeHigh = 0;
    for (Range<Double> gap : closed.complement().subRangeSet(closed.span()).asRanges()) {
      if (gap.upperEndpoint() - gap.lowerEndpoint() > holeHigh - holeLow) {
        holeLow = gap.lowerEndpoint();
        holeHigh = gap.upperEndpoint();
      }
    }
    return new ValueRange(
        closed.span().lowerEndpoint(), closed.span().upperEndpoint(), holeLow, holeHigh, nulls);
  }

  /** Takes NaN for null. */
  boolean contains(double value) {
    return value >= low
        ? value <= high && (value <= holeLow || value >= holeHigh)
        : nulls && Double.isNaN(value);
  }
}
