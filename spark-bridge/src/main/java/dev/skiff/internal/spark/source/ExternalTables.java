package dev.skiff.internal.spark.source;

import com.google.common.collect.Lists;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Sessions;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.ContentSummary;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.jdbc.JDBCRelation;
import scala.Option;
import scala.collection.immutable.Seq;

/** Recognises the tables of Hive and of databases whose scans Spark can run in the driver. */
public final class ExternalTables {
  /** Hive's own readers of delimited text. Any other may be the user's code. */
  private static final Set<String> TEXT_SERDES =
      Set.of(
          "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
          "org.apache.hadoop.hive.serde2.OpenCSVSerde");

  private static final String TEXT_INPUT = "org.apache.hadoop.mapred.TextInputFormat";

  /** Each is a folder to list, which a refusal would have wasted. */
  private static final int MOST_PARTITIONS = 32;

  private ExternalTables() {}

  public static boolean isJdbc(LogicalPlan leaf) {
    return leaf instanceof LogicalRelation table && table.relation() instanceof JDBCRelation;
  }

  /** Returns the files of a Hive text table on the local file system, and nothing for any other. */
  public static Optional<TableFormats.Extent> ofHiveText(SparkSession session, LogicalPlan leaf) {
    if (!(leaf instanceof HiveTableRelation table)) {
      return Optional.empty();
    }
    List<CatalogStorageFormat> folders = folders(session, table);
    if (folders.size() > MOST_PARTITIONS
        || !folders.stream().allMatch(ExternalTables::isLocalText)) {
      return Optional.empty();
    }
    long bytes = 0;
    long files = 0;
    try {
      for (CatalogStorageFormat storage : folders) {
        Path folder = new Path(storage.locationUri().get());
        ContentSummary content =
            folder
                .getFileSystem(session.sparkContext().hadoopConfiguration())
                .getContentSummary(folder);
        bytes += content.getLength();
        files += content.getFileCount();
      }
    } catch (IOException e) {
      // Spark decides what a missing folder means.
      return Optional.empty();
    }
    return Optional.of(new TableFormats.Extent(bytes, files));
  }

  private static List<CatalogStorageFormat> folders(SparkSession session, HiveTableRelation table) {
    if (!table.isPartitioned()) {
      return List.of(table.tableMeta().storage());
    }
    Seq<CatalogTablePartition> partitions =
        Scala.optional(table.prunedPartitions())
            .orElseGet(
                () ->
                    Sessions.classic(session)
                        .sessionState()
                        .catalog()
                        .listPartitions(table.tableMeta().identifier(), Option.empty()));
    return Lists.transform(Scala.list(partitions), CatalogTablePartition::storage);
  }

  private static boolean isLocalText(CatalogStorageFormat storage) {
    return storage.serde().exists(TEXT_SERDES::contains)
        && storage.inputFormat().contains(TEXT_INPUT)
        && storage.locationUri().exists(location -> "file".equals(location.getScheme()));
  }
}
