package dev.skiff.bench.suite;

import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.SparkSession;

/** A folder that holds a Parquet folder for each named table. */
record Tables(Path folder, List<String> names) {
  String path(String table) {
    return folder.resolve(table).toString();
  }

  void register(SparkSession spark) {
    names.forEach(name -> spark.read().parquet(path(name)).createOrReplaceTempView(name));
  }

  double megabytes() {
    return FileUtils.sizeOfDirectory(folder.toFile()) / 1e6;
  }
}
