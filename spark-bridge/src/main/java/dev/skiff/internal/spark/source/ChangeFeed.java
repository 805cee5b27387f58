package dev.skiff.internal.spark.source;

import dev.skiff.internal.spark.PlanTag;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.hook.StockPlan;
import dev.skiff.internal.spark.task.Lineage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReturnAnswer;
import org.apache.spark.sql.execution.RowDataSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.PartitionedFile;

/**
 * Delta's change feed. It chooses its last version and its files while its scan is planned, which
 * is most of a small read. So a query plans that scan once, whoever runs it in the end.
 */
public final class ChangeFeed {
  private static final String RELATION =
      "org.apache.spark.sql.delta.commands.cdc.CDCReader$DeltaCDFRelation";

  /** On the feed's leaf, and shared by its copies: the scans, by their topmost logical node. */
  private static final PlanTag<Map<LogicalPlan, SparkPlan>> SCANS = new PlanTag<>("changeFeed");

  private ChangeFeed() {}

  /** A planner strategy, which must see each query before the router does. */
  public static Optional<SparkPlan> plan(SparkSession session, LogicalPlan plan) {
    // A fallback keeps the scans of its query, and any other query starts without.
    if (plan instanceof ReturnAnswer && !StockPlan.isBeingMade()) {
      mark(plan);
    }
    return SCANS.get(TableFormats.source(plan)).map(scans -> scans.get(plan)).map(SparkPlan::clone);
  }

  private static void mark(LogicalPlan node) {
    if (node instanceof LogicalRelation table
        && table.relation().getClass().getName().equals(RELATION)) {
      SCANS.set(table, new ConcurrentHashMap<>());
    }
    Trees.children(node).forEach(ChangeFeed::mark);
  }

  /**
   * Returns the files that these filters and select lists read. Returns nothing if they are not
   * over a change feed, if Delta rejects it, or if it needs a shuffle. The query must have no
   * subquery, since other queries share the nodes of those.
   */
  public static Optional<TableFormats.Extent> extent(SparkSession session, LogicalPlan top) {
    return SCANS
        .get(TableFormats.source(top))
        .flatMap(scans -> Scala.attempt(() -> planned(session, top, scans)))
        .flatMap(
            scan ->
                scan.collectLeaves().head() instanceof RowDataSourceScanExec rows
                    ? Lineage.files(rows.rdd())
                    : Optional.<List<PartitionedFile>>empty())
        .map(
            files ->
                new TableFormats.Extent(
                    files.stream().mapToLong(PartitionedFile::length).sum(), files.size()));
  }

  private static SparkPlan planned(
      SparkSession session, LogicalPlan top, Map<LogicalPlan, SparkPlan> scans) {
    SparkPlan scan = Sessions.classic(session).sessionState().planner().plan(top).next();
    scans.putIfAbsent(top, scan);
    return scan;
  }
}
