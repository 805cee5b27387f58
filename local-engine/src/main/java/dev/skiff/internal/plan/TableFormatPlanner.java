package dev.skiff.internal.plan;

import dev.skiff.internal.operator.BorrowedOperator;
import dev.skiff.internal.operator.scan.FileCost;
import dev.skiff.internal.run.Demand;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.source.ChangeFeed;
import dev.skiff.internal.spark.source.ExternalTables;
import dev.skiff.internal.spark.source.TableFormats;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

/**
 * Plans small reads of Delta Lake, Iceberg, Hive's text tables and JDBC. Only their own scans know
 * their rows, so those are borrowed, and nothing that they read is cached.
 */
final class TableFormatPlanner {
  private TableFormatPlanner() {}

  /**
   * Counts a Delta scan towards the estimate. It must be borrowed together with its filters, by
   * which Delta knows the files that it has chosen.
   */
  static void admitDelta(LocalPlanner planner, HadoopFsRelation relation) {
    FilePlanner.requireEveryFile(planner, relation);
    // The bytes come first, so that a large table's files are never counted.
    planner.estimate.add((double) relation.location().sizeInBytes());
    planner.estimate.add(FileCost.of(0, relation.location().inputFiles().length).total());
  }

  /**
   * Whether a source is a table of Hive's, a database's or a change feed, which it then counts. It
   * must be borrowed together with its filters, so that Spark offers it the same ones.
   */
  static boolean admitsExternal(LocalPlanner planner, LogicalPlan top, LogicalPlan source) {
    if (!Sessions.isLocal(planner.session)) {
      return false;
    }
    // Neither a database nor a feed may be handed a subquery's value, which Spark keeps to itself.
    boolean subqueries = planner.root.containsPattern(TreePattern.PLAN_EXPRESSION());
    if (ExternalTables.isJdbc(source)) {
      return !subqueries && DatabaseReads.areSparks(planner.root);
    }
    Optional<TableFormats.Extent> files =
        ExternalTables.ofHiveText(planner.session, source)
            .or(() -> subqueries ? Optional.empty() : ChangeFeed.extent(planner.session, top));
    files.ifPresent(extent -> count(planner, extent));
    return files.isPresent();
  }

  private static void count(LocalPlanner planner, TableFormats.Extent extent) {
    planner.estimate.add(FileCost.of((double) extent.bytes(), extent.files()).total());
  }

  /** Plans a DataSource V2 scan, which has already taken the filters and columns that it wants. */
  static Planned plan(LocalPlanner planner, DataSourceV2ScanRelation table, Demand demand) {
    List<Attribute> output = Plans.output(table);
    if (table.scan() instanceof LocalScan held) {
      return LeafPlanner.rows(planner, output, List.of(held.rows()), demand);
    }
    TableFormats.Extent extent =
        TableFormats.ofIceberg(table)
            .orElseThrow(
                () -> Refusal.unsupported("the source " + table.scan().getClass().getSimpleName()));
    count(planner, extent);

    return new Planned(
        new BorrowedOperator(table, List.of(), List.of(), output, demand),
        (double) extent.bytes() / FilePlanner.BYTES_PER_ROW);
  }
}
