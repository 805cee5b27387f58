package dev.skiff.internal.statistics;

import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.source.FileListing;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * What two reads have in common if they give the same table, while the files stay the same.
 *
 * @param reader for a remote store, the session whose credentials read it
 */
public record SourceName(
    @Nullable String reader,
    List<Path> roots,
    Class<?> format,
    Map<String, String> options,
    StructType schema) {
  public static SourceName of(HadoopFsRelation relation) {
    return new SourceName(
        FileListing.isLocal(relation) ? null : Sessions.id(relation.sparkSession()),
        Scala.list(relation.location().rootPaths()),
        relation.fileFormat().getClass(),
        Scala.map(relation.options()),
        relation.schema());
  }

  /** Returns the name that users see. */
  public String text() {
    String first = roots.isEmpty() ? "" : roots.get(0).toString();
    return roots.size() <= 1 ? first : first + " and " + (roots.size() - 1) + " more";
  }
}
