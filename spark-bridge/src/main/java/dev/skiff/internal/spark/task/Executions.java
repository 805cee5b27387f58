package dev.skiff.internal.spark.task;

import dev.skiff.internal.spark.Scala;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.QueryExecution$;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Starts SQL executions, and finds those that a thread is in. */
public final class Executions {
  private Executions() {}

  /** Returns the innermost. */
  public static Optional<QueryExecution> current(SparkSession session) {
    return named(session.sparkContext().getLocalProperty(SQLExecution.EXECUTION_ID_KEY()));
  }

  /** Whether the outermost is that of a command, such as a table format's write. */
  public static boolean isWithinCommand(SparkSession session) {
    return named(session.sparkContext().getLocalProperty(SQLExecution.EXECUTION_ROOT_ID_KEY()))
        .filter(root -> root.logical() instanceof Command)
        .isPresent();
  }

  /**
   * Returns the planner's result, if it has given one. To ask otherwise would plan the query again,
   * since Spark 4 forgets a fatal error, and Spark 3.5 any.
   */
  public static Optional<SparkPlan> finishedPlan(QueryExecution execution) {
    return execution.tracker().phases().contains(QueryPlanningTracker.PLANNING())
        ? Scala.attempt(execution::sparkPlan)
        : Optional.empty();
  }

  /** Runs work as a Dataset's action of this name, with its events and its wording of errors. */
  public static <T> T action(QueryExecution query, String name, Supplier<T> work) {
    return SQLExecution.withNewExecutionId(
        query,
        Option.apply(name),
        () ->
            QueryExecution$.MODULE$.withInternalError(
                "The \"" + name + "\" action failed.", work::get));
  }

  static Optional<QueryExecution> named(@Nullable String id) {
    return Optional.ofNullable(id)
        .map(text -> SQLExecution.getQueryExecution(Long.parseLong(text)));
  }
}
