package dev.skiff.internal.operator.scan;

import dev.skiff.internal.spark.source.FileSource;
import java.net.URI;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.csv.CSVFileFormat;
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.text.TextFileFormat;
import org.apache.spark.sql.types.StructField;

/** Tells whether a relation's rows and values are the same whichever of its columns are read. */
public final class IndependentColumns {
  private static final Set<Class<?>> FORMATS =
      Set.of(
          ParquetFileFormat.class, OrcFileFormat.class, CSVFileFormat.class, TextFileFormat.class);

  private IndependentColumns() {}

  /** May read the files, which must be local and few. */
  public static boolean areIn(HadoopFsRelation relation) {
    if (!FORMATS.contains(relation.fileFormat().getClass()) || FileSource.skipsBadFiles(relation)) {
      return false;
    }
    List<StructField> columns = List.of(relation.dataSchema().fields());
    Decoding decoding = Decoding.of(relation.sparkSession(), relation, columns);
    return Stream.of(relation.inputFiles())
        .allMatch(
            file ->
                decoding
                    .forFile(relation, URI.create(file), columns, () -> {})
                    .together()
                    .isEmpty());
  }
}
