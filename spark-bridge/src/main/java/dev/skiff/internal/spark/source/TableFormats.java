package dev.skiff.internal.spark.source;

import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.reach.Reach;
import dev.skiff.internal.spark.task.Lineage;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MapPartitions;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SerializeFromObject;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/**
 * Recognises the scans of Delta Lake and Iceberg whose files are already chosen. Classes are
 * matched by name, since neither library need be there, and exactly, since others extend them.
 */
public final class TableFormats {
  private static final String DELTA_FORMAT = "org.apache.spark.sql.delta.DeltaParquetFileFormat";
  private static final Set<String> DELTA_INDEXES =
      Set.of(
          "org.apache.spark.sql.delta.stats.PreparedDeltaFileIndex",
          "org.apache.spark.sql.delta.files.TahoeBatchFileIndex");
  private static final String DELTA_SNAPSHOT = "org.apache.spark.sql.delta.Snapshot";
  private static final String DELTA_LOG = "org.apache.spark.sql.delta.DeltaLogFileIndex";
  private static final String ICEBERG_SCAN = "org.apache.iceberg.spark.source.SparkBatchQueryScan";

  /** The files that a scan reads. */
  public record Extent(long bytes, long files) {}

  private TableFormats() {}

  public static boolean isDeltaClass(Class<?> type) {
    return type.getName().startsWith("org.apache.spark.sql.delta.");
  }

  /** Delta's other indexes serve the {@link ChangeFeed}, or start a job to list their files. */
  public static boolean isDelta(HadoopFsRelation relation) {
    return relation.fileFormat().getClass().getName().equals(DELTA_FORMAT)
        && DELTA_INDEXES.contains(relation.location().getClass().getName());
  }

  /**
   * Whether a node replays a Delta table's log. It only needs each file's actions in order, so its
   * 50 partitions, each of which costs a generated class, may be read one after another.
   */
  public static boolean replaysDeltaLog(LogicalPlan node) {
    return node instanceof MapPartitions map
        && map.func().getClass().getName().startsWith(DELTA_SNAPSHOT + "$$Lambda");
  }

  /**
   * Whether a plan parses the statistics of the files in a log that was replayed into one
   * partition. Delta stores the result, and filters it for each scan.
   */
  public static boolean parsesDeltaStatistics(LogicalPlan plan) {
    LogicalPlan source = source(plan);
    if (source instanceof SerializeFromObject files && Plans.unwrapsColumn(files.child())) {
      source = source(files.child().children().head().children().head());
    }
    return source instanceof LogicalRDD state
        && Lineage.isDeltaState(state.rdd())
        && state.rdd().getNumPartitions() == 1
        && plan.output()
            .exists(
                column -> column.name().equals("stats") && column.dataType() instanceof StructType);
  }

  /**
   * Whether it is a fixed list of the JSON or Parquet files of a Delta table's log, which hide no
   * rows.
   */
  static boolean isDeltaLog(HadoopFsRelation relation) {
    return relation.location().getClass().getName().equals(DELTA_LOG);
  }

  /**
   * Returns the data and delete files of an Iceberg scan, and nothing for any other. Its statistics
   * would not do: they take every string to have 20 bytes, and a count of rows to read nothing.
   */
  public static Optional<Extent> ofIceberg(DataSourceV2ScanRelation table) {
    if (!table.scan().getClass().getName().equals(ICEBERG_SCAN)
        || !Reach.ICEBERG_TASKS.isOpen(SQLConf.get())) {
      return Optional.empty();
    }
    long bytes = 0;
    long files = 0;
    try {
      for (Object group : (List<?>) MethodUtils.invokeMethod(table.scan(), true, "taskGroups")) {
        bytes += ((Number) MethodUtils.invokeMethod(group, "sizeBytes")).longValue();
        files += ((Number) MethodUtils.invokeMethod(group, "filesCount")).longValue();
      }
    } catch (ReflectiveOperationException e) {
      // Another version of Iceberg, or a table that Spark will fail to plan as well.
      return Optional.empty();
    }
    return Optional.of(new Extent(bytes, files));
  }

  /**
   * Whether Spark's planner offers this node's condition to a source that is not its own. A
   * database evaluates it in Spark's place, perhaps with another collation. Delta has chosen its
   * files by it, and starts another job to choose again if it changes.
   */
  public static boolean isOfferedToSource(LogicalPlan node) {
    return node instanceof Filter && takesFilters(node);
  }

  /** Whether a filter directly above this plan would be {@link #isOfferedToSource offered}. */
  public static boolean takesFilters(LogicalPlan plan) {
    return source(plan) instanceof LogicalRelation table
        && !(table.relation() instanceof HadoopFsRelation files
            && FileSource.shipsWithSpark(files));
  }

  /** Returns what lies below a run of filters and select lists. */
  static LogicalPlan source(LogicalPlan plan) {
    LogicalPlan source = plan;
    while (source instanceof Project || source instanceof Filter) {
      source = source.children().head();
    }
    return source;
  }
}
