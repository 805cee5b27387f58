package dev.skiff.internal.rewrite.filter;

import dev.skiff.internal.rewrite.Rewrite;
import dev.skiff.internal.spark.ConstantComparison;
import dev.skiff.internal.spark.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.NumericType;
import org.jspecify.annotations.Nullable;

/**
 * Keeps only the tightest lower and upper bound on a column.
 *
 * <pre>
 * x &gt; 100 AND x &gt; 200   →   x &gt; 200
 * </pre>
 *
 * <p>The tighter bound implies the other, and both are null for the same rows. It would be wrong
 * with {@code 1 / (x - 50) > 0} between the two, which the first bound guards.
 */
public final class DropWeakerBounds implements Rewrite {
  private record Side(ExprId column, boolean lower) {}

  private record Bound(Expression test, Side side, Literal limit, boolean strict) {
    boolean isTighterThan(Bound other) {
      int order = Values.ordering(limit.dataType()).compare(limit.value(), other.limit.value());
      return order == 0 ? strict && !other.strict : (order > 0) == side.lower();
    }
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return Conjunctions.rewrite(plan, (filter, conjuncts) -> tightest(conjuncts));
  }

  private static List<Expression> tightest(List<Expression> conjuncts) {
    List<Expression> kept = new ArrayList<>();
    Map<Side, Bound> tightest = new HashMap<>();
    for (Expression conjunct : conjuncts) {
      Bound bound = bound(conjunct);
      Bound earlier = bound == null ? null : tightest.putIfAbsent(bound.side(), bound);
      if (bound == null || earlier == null) {
        kept.add(conjunct);
      } else if (bound.isTighterThan(earlier)) {
        kept.set(kept.indexOf(earlier.test()), conjunct);
        tightest.put(bound.side(), bound);
      }
    }
    return kept;
  }

  private static @Nullable Bound bound(Expression test) {
    ConstantComparison comparison = ConstantComparison.of(test);
    return comparison != null
            && !comparison.isEquality()
            && comparison.subject() instanceof Attribute column
            && comparison.constant().dataType().equals(column.dataType())
            && (column.dataType() instanceof NumericType
                || column.dataType() instanceof DatetimeType)
        ? new Bound(
            test,
            new Side(column.exprId(), comparison.above()),
            comparison.constant(),
            !comparison.equal())
        : null;
  }
}
