package dev.skiff.internal.spark.hook;

import dev.skiff.internal.spark.Sessions;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.DoNotCleanup$;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Option;

/** Plans an optimised query as Spark would without the router. */
public final class StockPlan {
  private StockPlan() {}

  /** Returns the plan ready to run, with adaptive execution and its subqueries. */
  public static SparkPlan of(SparkSession session, LogicalPlan optimized) {
    return new Execution(session, optimized).executedPlan();
  }

  public static class Execution extends QueryExecution {
    protected Execution(SparkSession session, LogicalPlan optimized) {
      super(
          Sessions.classic(session),
          optimized,
          new QueryPlanningTracker(Option.empty()),
          CommandExecutionMode.SKIP(),
          DoNotCleanup$.MODULE$,
          false);
    }

    @Override
    public LogicalPlan optimizedPlan() {
      return logical();
    }
  }
}
