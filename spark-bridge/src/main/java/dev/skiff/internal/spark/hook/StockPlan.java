package dev.skiff.internal.spark.hook;

import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.version.Defaults;
import java.util.List;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.util.LazyTry;
import scala.Option;
import scala.collection.immutable.Seq;

/** Plans an optimised query as Spark would without the router. */
public final class StockPlan {
  private StockPlan() {}

  /** Returns the plan ready to run, with adaptive execution and its subqueries. */
  public static SparkPlan of(SparkSession session, LogicalPlan optimized) {
    return execution(session, optimized).executedPlan();
  }

  /** Returns an execution that stands for one which has already chosen its physical plan. */
  public static QueryExecution planned(
      SparkSession session, LogicalPlan optimized, SparkPlan physical) {
    QueryExecution execution = execution(session, optimized);
    preset(execution, "lazyAnalyzed", optimized);
    preset(execution, "lazyCommandExecuted", optimized);
    preset(execution, "lazySparkPlan", physical);
    preset(execution, "lazyExecutedPlan", physical);
    return execution;
  }

  private static QueryExecution execution(SparkSession session, LogicalPlan optimized) {
    QueryExecution execution =
        Defaults.construct(
            QueryExecution.class,
            session,
            optimized,
            new QueryPlanningTracker(Option.empty()),
            CommandExecutionMode.SKIP());
    preset(execution, "lazyOptimizedPlan", optimized);
    return execution;
  }

  /** A subclass cannot do this, since each release has another constructor for it to call. */
  private static void preset(QueryExecution execution, String phase, Object result) {
    try {
      FieldUtils.writeField(execution, phase, new LazyTry<>(() -> result), true);
    } catch (IllegalAccessException e) {
      throw new LinkageError(phase, e);
    }
  }

  /** Returns Spark's operator for rows that the driver holds. */
  public static SparkPlan literal(Seq<Attribute> output, List<InternalRow> rows) {
    return Defaults.construct(LocalTableScanExec.class, output, Scala.seq(rows), Option.empty());
  }
}
