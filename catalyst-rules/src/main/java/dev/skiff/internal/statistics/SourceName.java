package dev.skiff.internal.statistics;

import dev.skiff.internal.spark.Scala;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.types.StructType;

/** What two reads have in common if they give the same table, while the files stay the same. */
public record SourceName(
    String application,
    List<Path> roots,
    Class<?> format,
    Map<String, String> options,
    StructType schema) {
  public static SourceName of(HadoopFsRelation relation) {
    return new SourceName(
        relation.sparkSession().sparkContext().applicationId(),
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
