package dev.skiff.internal.spark.source;

import dev.skiff.internal.spark.Scala;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.analysis.MultiInstanceRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.csv.CSVFileFormat;
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * A leaf that gives the same rows each time it is read.
 *
 * @param identity equal for leaves over the same rows
 * @param partitionColumns the columns whose filters choose the files
 * @param dependsOnColumns whether the rows may depend on which columns are read
 */
public record SharedSource(
    Object identity, Set<ExprId> partitionColumns, boolean dependsOnColumns) {
  /** Returns null for any other plan. */
  public static @Nullable SharedSource of(LogicalPlan leaf) {
    if (leaf instanceof InMemoryRelation cached) {
      return new SharedSource(new Same(cached.cacheBuilder()), Set.of(), false);
    } else if (leaf instanceof LogicalRelation table
        && table.relation() instanceof HadoopFsRelation files) {
      return of(table, files);
    }
    return null;
  }

  private static @Nullable SharedSource of(LogicalRelation table, HadoopFsRelation files) {
    Class<?> format = files.fileFormat().getClass();
    boolean csv = format == CSVFileFormat.class;
    // A malformed row of a CSV file may fail one branch and be skipped by another.
    boolean readable =
        csv
            ? Scala.map(files.options()).entrySet().stream()
                .noneMatch(
                    option ->
                        option.getKey().equalsIgnoreCase("mode")
                            && !option.getValue().equalsIgnoreCase("permissive"))
            : format == ParquetFileFormat.class || format == OrcFileFormat.class;
    if (!readable || files.bucketSpec().isDefined()) {
      return null;
    }
    Set<ExprId> partitionColumns =
        Scala.list(table.resolve(files.partitionSchema(), SQLConf.get().resolver())).stream()
            .map(Attribute::exprId)
            .collect(Collectors.toSet());
    return new SharedSource(
        List.of(table.canonicalized(), new Listing(files.location())), partitionColumns, csv);
  }

  /** Returns the leaf again, with new ids for its columns. */
  public static LogicalPlan copy(LogicalPlan leaf) {
    return ((MultiInstanceRelation) leaf).newInstance();
  }

  private record Same(Object object) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Same that && object == that.object;
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(object);
    }
  }

  /** Spark calls two listings of one folder equal, even if files came or went between them. */
  private record Listing(FileIndex index) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Listing that
          && (index == that.index
              || (index.getClass() == InMemoryFileIndex.class
                  && that.index.getClass() == InMemoryFileIndex.class
                  && index.sizeInBytes() == that.index.sizeInBytes()
                  && Arrays.equals(index.inputFiles(), that.index.inputFiles())));
    }

    @Override
    public int hashCode() {
      return index.rootPaths().hashCode();
    }
  }
}
