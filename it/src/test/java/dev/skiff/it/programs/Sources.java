package dev.skiff.it.programs;

import static java.util.stream.Collectors.joining;

import dev.skiff.it.fuzz.Choices;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The steps that make a DataFrame from no other, and those that change a file under one. */
final class Sources {
  private static final String CSV = "source.csv";

  private final Choices choices;
  private final Draft draft;
  private boolean hasCsv;
  private boolean csvIsAway;
  private int csvVersion;

  Sources(Choices choices, Draft draft) {
    this.choices = choices;
    this.draft = draft;
  }

  /** Writes the table that all programs share, and that the column cache comes to hold. */
  static void writeTable(SparkSession spark, Path folder) {
    // Files of different sizes are dealt to partitions in one way.
    range(spark, 0, 6, 1).union(range(spark, 6, 24, 1)).write().parquet(folder.toString());
  }

  void add() {
    new Menu()
        .add(70, () -> range(choices.oneOf(List.of(12, 12, 12, 30, 30, 30, 1, 0))))
        .add(30, this::literals)
        .add(40, this::table)
        .add(59, this::csv)
        .add(1, () -> range(40_000))
        .runOne(choices);
  }

  private void range(int rows) {
    int slices = choices.oneOf(List.of(2, 1, 2, 3));
    draft.define(
        "spark.range(0, %d, 1, %d).selectExpr(\"id\", \"id %% 4 k\", \"id * 7 %% 5 v\")"
            .formatted(rows, slices),
        Known.ALL,
        run -> range(run.spark(), 0, rows, slices));
  }

  private static Dataset<Row> range(SparkSession spark, int from, int to, int slices) {
    return spark.range(from, to, 1, slices).selectExpr("id", "id % 4 k", "id * 7 % 5 v");
  }

  private void literals() {
    StringBuilder sql =
        new StringBuilder(
            "SELECT * FROM VALUES (3L, 1L, 4L), (1L, 1L, 2L), (2L, 0L, 2L) t(id, k, v)");
    for (int more = choices.below(3); more > 0; more--) {
      sql.append(
          choices.oneOf(
              " UNION ALL VALUES (5L, 2L, 0L), (4L, 1L, 3L)", " UNION ALL SELECT 6L, 0L, 1L"));
    }
    draft.define(
        "spark.sql(\"%s\")".formatted(sql), Known.ALL, run -> run.spark().sql(sql.toString()));
  }

  private void table() {
    draft.define(
        "spark.read.schema(schema).parquet(table)",
        Known.ALL,
        run -> run.spark().read().schema(Frame.SCHEMA).parquet(run.table().toString()));
  }

  private void csv() {
    if (!hasCsv || csvIsAway) {
      rewriteCsv();
    }
    draft.define(
        "spark.read.schema(schema).csv(\"%s\")".formatted(CSV),
        Known.ALL,
        run -> run.spark().read().schema(Frame.SCHEMA).csv(run.path(CSV).toString()));
  }

  boolean canChange() {
    return hasCsv;
  }

  void change() {
    if (!hasCsv) {
      return;
    }
    if (!csvIsAway && choices.percent(30)) {
      csvIsAway = true;
      draft.add("delete(\"%s\")".formatted(CSV), Known.ALL, run -> Files.delete(run.path(CSV)));
    } else {
      rewriteCsv();
    }
    draft.startEra();
  }

  private void rewriteCsv() {
    int version = csvVersion++;
    hasCsv = true;
    csvIsAway = false;
    draft.add(
        "put(\"%s\", ids 0 to 9, k = id %% 4, v = (id + %d) %% 5)".formatted(CSV, version),
        Known.ALL,
        run -> writeCsv(run.path(CSV), version));
  }

  /** Every version has the length that Spark listed. */
  private static void writeCsv(Path file, int version) throws IOException {
    Files.writeString(
        file,
        LongStream.range(0, 10)
            .mapToObj(id -> "%d,%d,%d\n".formatted(id, id % 4, (id + version) % 5))
            .collect(joining()));
  }
}
