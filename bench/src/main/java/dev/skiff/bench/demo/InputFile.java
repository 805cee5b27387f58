package dev.skiff.bench.demo;

import com.google.common.base.Throwables;
import dev.skiff.bench.race.Sessions;
import dev.skiff.bench.race.UsageException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A CSV file with a header line, or a Parquet file. Either may be a folder of such files. */
record InputFile(Path path, String format) {
  /** Makes the checks that need no Spark, so that a mistyped name fails at once. */
  static InputFile of(Path path) {
    if (!Files.exists(path)) {
      throw new UsageException("There is no file " + path + ".");
    }
    if (!Files.isReadable(path)) {
      throw new UsageException("You have no permission to read " + path + ".");
    }
    if (Files.isRegularFile(path) && path.toFile().length() == 0) {
      throw new UsageException(path + " is empty.");
    }
    String name = path.toAbsolutePath().normalize().toString().toLowerCase(Locale.ROOT);
    if (name.endsWith(".csv") || name.endsWith(".csv.gz")) {
      return new InputFile(path, "csv");
    }
    if (name.endsWith(".parquet")) {
      return new InputFile(path, "parquet");
    }
    throw new UsageException("The name " + path + " must end in .csv, .csv.gz or .parquet.");
  }

  /** Makes the file a view in both sessions, and returns its number of rows. */
  long register(Sessions sessions, String view) {
    Path link = link();
    long rows;
    try {
      rows = read(sessions.stock(), link).count();
    } catch (Exception e) { // Scala throws checked exceptions without declaring them.
      if (!(e instanceof SparkThrowable)) {
        throw e;
      }
      String cause = String.valueOf(Throwables.getRootCause(e).getMessage());
      throw new UsageException(
          "Spark cannot read %s as %s: %s"
              .formatted(path, format, cause.lines().findFirst().orElse("")));
    }
    if (rows == 0) {
      throw new UsageException(path + " has no rows.");
    }
    for (SparkSession spark : sessions.both()) {
      // Otherwise a column named like ${x} would be replaced in SQL, even between backticks.
      spark.conf().set("spark.sql.variable.substitute", false);
      read(spark, link).createOrReplaceTempView(view);
    }
    return rows;
  }

  /** Spark takes a path as a glob pattern, and skips names that start with a dot or underscore. */
  private Path link() {
    boolean gzip = path.toString().toLowerCase(Locale.ROOT).endsWith(".gz");
    try {
      Path folder = Files.createTempDirectory("skiff-demo");
      Path link = folder.resolve("input." + format + (gzip ? ".gz" : ""));
      folder.toFile().deleteOnExit();
      link.toFile().deleteOnExit();
      return Files.createSymbolicLink(link, path.toAbsolutePath());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Dataset<Row> read(SparkSession spark, Path link) {
    var reader = spark.read().format(format);
    if (format.equals("csv")) {
      // Quoting as spreadsheets write it: doubled quotes, and line breaks inside a field.
      reader.option("header", true).option("inferSchema", true);
      reader.option("escape", "\"").option("multiLine", true);
    }
    return reader.load(link.toString());
  }
}
