package dev.skiff.internal.plan;

import dev.skiff.internal.analysis.Fallibility;
import dev.skiff.internal.run.Demand;
import dev.skiff.internal.spark.Expressions;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;

/**
 * What a query needs of a source.
 *
 * @param conjuncts those of the filter directly above it, in order
 */
record Wanted(List<Attribute> columns, List<Expression> conjuncts, Demand demand) {
  /** Returns the conjuncts that Spark would offer to a reader. */
  List<Expression> pushable() {
    return conjuncts.stream()
        .filter(conjunct -> conjunct.deterministic() && !Expressions.containsSubquery(conjunct))
        .toList();
  }

  /**
   * Returns the conjuncts that nothing fallible comes before, so that skipping rows by them hides
   * no error.
   */
  List<Expression> safePrefix() {
    return conjuncts.stream().takeWhile(Fallibility::isSafe).toList();
  }
}
