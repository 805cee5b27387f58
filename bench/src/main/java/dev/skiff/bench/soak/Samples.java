package dev.skiff.bench.soak;

import dev.skiff.bench.race.Answer;
import dev.skiff.bench.race.DataFolder;
import java.nio.file.Path;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The files that the trials query, written once and kept between runs. */
public final class Samples {
  /** How many versions each file has. They differ in every column but {@code id}. */
  static final int VERSIONS = 3;

  static final String SCHEMA =
      "id LONG, n INT, price DOUBLE, tag STRING, note STRING, seen TIMESTAMP";

  private Samples() {}

  /** Returns a file of 70,000 rows, which is enough for several threads. */
  static Path parquet(SparkSession stock, int version) {
    return file(stock, "parquet", 70_000, version);
  }

  /** Returns a file of 5,000 rows, whose versions have one size. */
  public static Path csv(SparkSession stock, int version) {
    return file(stock, "csv", 5000, version);
  }

  private static Path file(SparkSession stock, String format, int rows, int version) {
    String sql =
        """
        SELECT id, int(100 + (id * 7 + %1$d) %% 900) AS n, 100.5D + (id + %1$d) %% 800 AS price,
          concat('tag', (id + %1$d) %% 7) AS tag, md5(string(id + %1$d)) AS note,
          timestamp_seconds(1700000000 + id * 60 + %1$d) AS seen
        FROM range(0, %2$d, 1, 1)"""
            .formatted(version, rows);
    Path folder =
        DataFolder.generated(
            "soak-" + format + "-" + version,
            path ->
                stock
                    .sql(sql)
                    .write()
                    .option("timestampFormat", "yyyy-MM-dd HH:mm:ss")
                    .format(format)
                    .save(path.toString()));
    return folder.resolve(folder.toFile().list((parent, name) -> name.startsWith("part-"))[0]);
  }

  static Dataset<Row> read(DataFrameReader reader, Path file) {
    return reader
        .schema(SCHEMA)
        .format(file.toString().endsWith(".csv") ? "csv" : "parquet")
        .load(file.toString());
  }

  static Answer answer(Dataset<Row> query) {
    return Answer.of(query.collectAsList(), query.schema());
  }
}
