package dev.skiff.internal.spark.version;

import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;

/** A {@code spark.read} of files that has no schema, and that Spark has not resolved yet. */
public interface PendingRead {
  String format();

  /** Whether an option makes a record something other than a row of the file. */
  boolean reshapesRecords();

  /** Lists the files, and has this format infer their schema. */
  HadoopFsRelation resolveAs(Class<? extends FileFormat> format);
}
