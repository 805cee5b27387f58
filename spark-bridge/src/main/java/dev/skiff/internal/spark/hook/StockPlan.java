package dev.skiff.internal.spark.hook;

import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.version.Phases;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;

/** Plans an optimised query as Spark would without the router. */
public final class StockPlan {
  private static final ThreadLocal<Boolean> PLANNING = ThreadLocal.withInitial(() -> false);

  private StockPlan() {}

  public static boolean isBeingMade() {
    return PLANNING.get();
  }

  /** Whether Spark's strategy gives an aggregate's groups in the order of their keys. */
  public static boolean sortsToGroup(SparkSession session, Aggregate aggregate) {
    return Sessions.classic(session)
        .sessionState()
        .planner()
        .Aggregation()
        .apply(aggregate)
        .exists(SortAggregateExec.class::isInstance);
  }

  /** Returns the plan ready to run, with adaptive execution and its subqueries. */
  public static SparkPlan of(SparkSession session, LogicalPlan optimized) {
    boolean nested = PLANNING.get();
    PLANNING.set(true);
    try {
      return Phases.optimized(session, optimized).executedPlan();
    } finally {
      PLANNING.set(nested);
    }
  }
}
