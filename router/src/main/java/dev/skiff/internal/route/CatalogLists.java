package dev.skiff.internal.route;

import dev.skiff.internal.spark.Nodes;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CommandResultExec;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Spares the catalog's lists their jobs. PySpark reads them through {@code toLocalIterator}, for
 * which Spark's scan of literal rows starts jobs, and its operator for a command's result does not.
 */
final class CatalogLists {
  private CatalogLists() {}

  static Optional<SparkPlan> plan(SparkSession session, LogicalPlan plan) {
    return plan instanceof LocalRelation list && isList(list) && LocalSettings.enabled(session)
        ? Optional.of(
            new CommandResultExec(
                list.output(), Nodes.literalScan(list.output(), List.of()), list.data()))
        : Optional.empty();
  }

  /** Those of catalogs, databases, tables, columns and functions all have these two columns. */
  private static boolean isList(LocalRelation rows) {
    return rows.output().headOption().exists(first -> first.name().equals("name"))
        && rows.output().exists(column -> column.name().equals("description"));
  }
}
