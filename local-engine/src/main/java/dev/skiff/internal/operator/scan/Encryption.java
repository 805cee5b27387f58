package dev.skiff.internal.operator.scan;

import dev.skiff.internal.spark.Sessions;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;

/** Tells whether a reader may decrypt. What it gives is never kept, since a key can be revoked. */
public final class Encryption {
  private static final List<String> OF_PARQUET = List.of("parquet.crypto.factory.class");
  private static final List<String> OF_ORC =
      List.of("orc.key.provider", "hadoop.security.key.provider.path");

  private Encryption() {}

  public static boolean isSetUp(HadoopFsRelation relation) {
    SparkSession session = relation.sparkSession();
    FileFormat format = relation.fileFormat();
    List<String> keys =
        format instanceof ParquetFileFormat
            ? OF_PARQUET
            : format instanceof OrcFileFormat ? OF_ORC : List.of();
    for (String key : keys) {
      if (relation.options().contains(key)
          || Sessions.conf(session).contains(key)
          || session.sparkContext().hadoopConfiguration().getRaw(key) != null) {
        return true;
      }
    }
    return false;
  }
}
