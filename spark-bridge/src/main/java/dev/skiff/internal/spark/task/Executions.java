package dev.skiff.internal.spark.task;

import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.jspecify.annotations.Nullable;

/** Finds the SQL executions that a thread is in. */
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

  static Optional<QueryExecution> named(@Nullable String id) {
    return Optional.ofNullable(id)
        .map(text -> SQLExecution.getQueryExecution(Long.parseLong(text)));
  }
}
