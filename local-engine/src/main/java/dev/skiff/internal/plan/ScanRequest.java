package dev.skiff.internal.plan;

import dev.skiff.internal.analysis.Fallibility;
import dev.skiff.internal.run.Demand;
import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Trees;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;

/**
 * What a query needs of a source.
 *
 * @param conjuncts those of the filter directly above it, in order
 */
record ScanRequest(List<Attribute> columns, List<Expression> conjuncts, Demand demand) {
  /** Returns the conjuncts that Spark would offer to a reader. */
  List<Expression> pushable() {
    return conjuncts.stream()
        .filter(conjunct -> conjunct.deterministic() && !Expressions.containsSubquery(conjunct))
        .toList();
  }

  /** Returns the conjuncts by which Spark skips folders once their subqueries have run. */
  List<Expression> withSubqueries() {
    return conjuncts.stream()
        .filter(conjunct -> conjunct.deterministic() && Expressions.containsSubquery(conjunct))
        .toList();
  }

  /**
   * Whether a conjunct such as {@code rand() < 0.5} comes before one by which a source may skip
   * rows. Its values then depend on just which rows Spark's scan skips. A test for null runs last,
   * unless an earlier conjunct reads its column.
   */
  boolean drawsBeforeSkipping() {
    if (conjuncts.stream().allMatch(Expression::deterministic)) {
      return false;
    }
    List<Expression> earlier =
        conjuncts.stream()
            .takeWhile(Expression::deterministic)
            .filter(test -> !(test instanceof IsNotNull))
            .toList();
    List<Attribute> read = Trees.references(earlier);
    return conjuncts.stream()
        .filter(test -> test.deterministic() && !earlier.contains(test))
        .anyMatch(
            test ->
                !(test instanceof IsNotNull present
                    && read.stream().anyMatch(present.child()::semanticEquals)));
  }

  /**
   * Returns the conjuncts that nothing fallible comes before, so that skipping rows by them hides
   * no error.
   */
  List<Expression> safePrefix() {
    return conjuncts.stream().takeWhile(Fallibility::isSafe).toList();
  }
}
