package dev.skiff.internal.plan;

import dev.skiff.internal.statistics.Cardinality;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/**
 * The sizes that statistics give the router. Too high a figure would send a quick query to Spark,
 * so one that rests on a guess is not used.
 */
final class KnownSizes {
  private KnownSizes() {}

  static Optional<Double> rows(LogicalPlan plan) {
    return Cardinality.of(plan).filter(size -> !size.guessed()).map(Cardinality::rows);
  }

  /** Returns how many more rows a join gives than its largest input has, or zero if not known. */
  static double rowsMadeBy(Join join) {
    return rows(join).map(rows -> Math.max(0, rows - largestInput(join))).orElse(0.0);
  }

  /** Looks through nested joins, which the engine is free to order in another way. */
  private static double largestInput(LogicalPlan plan) {
    LogicalPlan below = plan instanceof Project project ? project.child() : plan;
    return below instanceof Join join
        ? Math.max(largestInput(join.left()), largestInput(join.right()))
        : rows(plan).orElse(Double.POSITIVE_INFINITY);
  }
}
