package dev.skiff.internal.rewrite.pairs;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import dev.skiff.internal.spark.ConstantComparison;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Abs;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Or;

/**
 * Some closed ranges of a double column, and perhaps null, outside which a condition is not true.
 */
record PassingValues(ImmutableRangeSet<Double> ranges, boolean nulls) {
  private static final double INFINITY = Double.POSITIVE_INFINITY;
  private static final PassingValues ANY = new PassingValues(between(-INFINITY, INFINITY), true);

  /** Finds the range that conjuncts leave to the column with this ordinal, which is never NaN. */
  static ValueRange of(List<Expression> conjuncts, int ordinal) {
    PassingValues all =
        conjuncts.stream().map(conjunct -> of(conjunct, ordinal)).reduce(ANY, PassingValues::and);
    return ValueRange.around(all.ranges, all.nulls);
  }

  private static PassingValues of(Expression condition, int ordinal) {
    if (condition instanceof And both) {
      return of(both.left(), ordinal).and(of(both.right(), ordinal));
    } else if (condition instanceof Or either) {
      PassingValues left = of(either.left(), ordinal);
      PassingValues right = of(either.right(), ordinal);
      return new PassingValues(left.ranges.union(right.ranges), left.nulls || right.nulls);
    } else if (condition instanceof IsNull test && isColumn(test.child(), ordinal)) {
      return new PassingValues(ImmutableRangeSet.of(), true);
    } else if (condition instanceof IsNotNull test && isColumn(test.child(), ordinal)) {
      return new PassingValues(ANY.ranges, false);
    }
    ConstantComparison comparison = ConstantComparison.of(condition);
    return comparison == null ? ANY : compared(comparison, ordinal);
  }

  private static PassingValues compared(ConstantComparison comparison, int ordinal) {
    Expression subject = comparison.subject();
    if (!(comparison.constant().value() instanceof Double bound)
        || bound.isNaN()
        || !isColumn(subject instanceof Abs abs ? abs.child() : subject, ordinal)) {
      return ANY;
    }
    double low = comparison.below() ? -INFINITY : bound;
    double high = comparison.above() ? INFINITY : bound;
    return new PassingValues(
        subject instanceof Abs
            ? between(Math.max(low, 0), high).union(between(-high, -Math.max(low, 0)))
            : between(low, high),
        false);
  }

  private PassingValues and(PassingValues other) {
    return new PassingValues(ranges.intersection(other.ranges), nulls && other.nulls);
  }

  private static boolean isColumn(Expression value, int ordinal) {
    return value instanceof BoundReference column && column.ordinal() == ordinal;
  }

  /** Adding zero turns -0.0, which a boxed double holds to be smaller, into 0.0. */
  private static ImmutableRangeSet<Double> between(double low, double high) {
    return low > high
        ? ImmutableRangeSet.of()
        : ImmutableRangeSet.of(Range.closed(low + 0.0, high + 0.0));
  }
}
