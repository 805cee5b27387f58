package dev.skiff.internal.spark.source;

import dev.skiff.internal.spark.Trees;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

/** Tells whether a command may delete what its own query reads. */
public final class Overwrite {
  private Overwrite() {}

  public static boolean mayDeleteSources(LogicalPlan command, LogicalPlan query) {
    if (command instanceof AppendData
        || (command instanceof InsertIntoHadoopFsRelationCommand insert
            && insert.mode() != SaveMode.Overwrite)) {
      return false;
    }
    // A table's partitions may lie anywhere.
    Optional<java.nio.file.Path> target =
        command instanceof InsertIntoHadoopFsRelationCommand insert
                && (insert.catalogTable().isEmpty() || insert.partitionColumns().isEmpty())
            ? realPath(insert.outputPath())
            : Optional.empty();
    return Trees.exists(query, node -> node.children().isEmpty() && !survives(node, target));
  }

  private static boolean survives(LogicalPlan source, Optional<java.nio.file.Path> target) {
    if (source instanceof LogicalRelation table) {
      return target.isPresent()
          && table.relation() instanceof HadoopFsRelation files
          && FileSource.isSparksOwn(files)
          && Stream.of(files.location().inputFiles())
              .map(file -> new Path(URI.create(file)))
              .allMatch(
                  file ->
                      isOutside(file, target.get()) && isOutside(file.getParent(), target.get()));
    } else if (source instanceof InMemoryRelation cached) {
      return CachedTable.ifBuilt(cached).isPresent();
    }
    // The engine admits an RDD only if it starts from collections or stored blocks.
    return !(source instanceof DataSourceV2ScanRelation || source instanceof HiveTableRelation);
  }

  private static boolean isOutside(Path file, java.nio.file.Path folder) {
    return realPath(file).filter(real -> !real.startsWith(folder)).isPresent();
  }

  /** Returns a local path with its links followed, and nothing for any other. */
  public static Optional<java.nio.file.Path> realPath(Path path) {
    try {
      return "file".equals(path.toUri().getScheme())
          ? Optional.of(new File(path.toUri().getPath()).getCanonicalFile().toPath())
          : Optional.empty();
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
