package dev.skiff.bench.suite;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.when;

import dev.skiff.bench.race.DataFolder;
import dev.skiff.bench.race.Query;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.Tail;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** The queries that the rewrites are for, and the ones on which they do worst. */
final class RewriteQueries {
  /** The table is in the order of {@code id}, and every other column is in random order. */
  private static final String EVENTS =
      """
      SELECT id, pmod(hash(id, 1), 1000) AS grp, pmod(hash(id, 2), 200) AS code,
        concat('code-', pmod(hash(id, 2), 200)) AS name, pmod(hash(id, 3), 2000000) / 1e3 AS score,
        concat_ws(',', 'user' || pmod(hash(id, 4), 50000), 'GET', '/items/' || pmod(hash(id, 5), 9999),
          if(id % 9 = 0, 'error (timeout)', 'ok'), pmod(hash(id, 6), 5000)) AS line
      FROM range(0, 3000000, 1, 2)""";

  private RewriteQueries() {}

  static Tables tables(SparkSession spark) {
    return new Tables(
        DataFolder.generated(
            "rewrites",
            target -> spark.sql(EVENTS).write().parquet(target.resolve("events").toString())),
        List.of("events"));
  }

  static List<Query> gains() {
    return List.of(
        tail("tail(10)", "score", 10),
        top("row_number <= 3, 1,000 groups", "row_number", "grp", "score", 3),
        top("rank <= 3", "rank", "grp", "score", 3),
        top("dense_rank <= 3", "dense_rank", "grp", "score", 3),
        Query.sql(
            "sha2 and a regex, then top 10",
            run ->
                "SELECT sha2(line, 256), regexp_extract(line, 'items/([0-9]+)', 1), score + %d s, id FROM events ORDER BY s, id LIMIT 10"
                    .formatted(run)),
        filters("20 disjoint filters", 20, (i, run) -> "code = " + (i + run)),
        filters(
            "20 overlapping filters",
            20,
            (i, run) -> "grp BETWEEN %d AND %d".formatted(20 * i + run, 20 * i + 40)),
        totals("12 filtered aggregates", 12, (i, run) -> "grp > " + (80 * i + run)),
        new Query("200 literal frames", (spark, run) -> literalFrames(spark, run, 200)),
        choice("200 WHENs on an int", 200, i -> "code = " + i),
        choice("200 WHENs on a string", 200, i -> "name = 'code-" + i + "'"),
        new Query("200 withColumn(when)", (spark, run) -> chain(spark, run, 200)),
        new Query("na.replace of 200", RewriteQueries::replace),
        choice("200 ranges", 200, i -> "score < " + 10 * (i + 1)),
        sum(
            "40 ORed IN lists",
            run ->
                "int("
                    + repeat(
                        40, " OR ", i -> "id IN (%d, %d, %d)".formatted(run + i, 100 + i, 200 + i))
                    + ")"),
        new Query("typed filter on one of six columns", RewriteQueries::typedFilter),
        sum("one field of a split", run -> "length(split(line, ',')[2]) + " + run),
        fields("three fields of a split", 3),
        sum("rlike plain text", run -> "int(line RLIKE 'error [(]timeout') + " + run),
        sum(
            "regexp_replace plain text",
            run -> "length(regexp_replace(line, ',', '; ')) + " + run));
  }

  static List<Query> worstCases() {
    return List.of(
        tail("tail(10000) of sorted rows", "id", 10_000),
        top("one row in each group", "row_number", "id", "score", 1),
        top("30,000 groups, k = 50", "row_number", "id % 30000", "score", 50),
        top("k = 1,000", "rank", "grp", "score", 1000),
        top("each row beats the last", "row_number", "grp", "id DESC", 3),
        top("every row ties", "rank", "grp", "int(id > -1)", 1),
        Query.sql(
            "deferring a light regex, top 10,000",
            run ->
                "SELECT line LIKE 'u_e%%', id + %d k FROM events ORDER BY k LIMIT 10000"
                    .formatted(run)),
        filters("2 filters that keep all", 2, (i, run) -> "grp > " + -(i + run + 1)),
        filters(
            "20 filters that skip pages",
            20,
            (i, run) -> "id BETWEEN %d AND %d".formatted(150_000 * i + run, 150_000 * i + 150_100)),
        totals("2 aggregates that keep all", 2, (i, run) -> "grp > " + -(i + run + 1)),
        new Query("2 literal frames", (spark, run) -> literalFrames(spark, run, 2)),
        new Query("4 withColumn(when)", (spark, run) -> chain(spark, run, 4)),
        choice("8 WHENs, the first is taken", 8, i -> "int(code > -1) = " + (i + 1)),
        choice("8 ranges, the first is taken", 8, i -> "score < " + 10_000 * (i + 1)),
        Query.sql(
            "ORed keys, the first matches",
            run ->
                "SELECT count(*) FROM events WHERE "
                    + repeat(24, " OR ", i -> "int(code > -1) = " + (i == 0 ? 1 : i + run + 1))),
        fields("five fields of five", 5),
        sum("rlike that matches at once", run -> "int(line RLIKE 'u') + " + run),
        sum(
            "invalid UTF-8 in every row",
            run -> "length(regexp_replace(line || string(X'FF'), ',', '')) + " + run));
  }

  static String repeat(int count, String separator, IntFunction<String> part) {
    return IntStream.range(0, count).mapToObj(part).collect(joining(separator));
  }

  /** The plan that {@code Dataset.tail} collects. */
  private static Query tail(String name, String key, int count) {
    return new Query(
        name,
        (spark, run) -> {
          var sorted =
              spark.sql(
                  "SELECT id, grp + %d, score FROM events ORDER BY %s, id".formatted(run, key));
          return org.apache.spark.sql.classic.Dataset.ofRows(
              (org.apache.spark.sql.classic.SparkSession) spark,
              new Tail(
                  new Literal(count, DataTypes.IntegerType), sorted.queryExecution().analyzed()));
        });
  }

  private static Query top(String name, String function, String group, String order, int limit) {
    return Query.sql(
        name,
        run ->
            """
            SELECT count(*), sum(r + %d), sum(score) FROM
              (SELECT score, %s() OVER (PARTITION BY %s ORDER BY %s) r FROM events) WHERE r <= %d"""
                .formatted(run, function, group, order, limit));
  }

  private static Dataset<Row> typedFilter(SparkSession spark, int run) {
    return spark
        .table("events")
        .filter((FilterFunction<Row>) row -> row.getInt(1) < 10 + run)
        .groupBy()
        .count();
  }

  private static Dataset<Row> union(int branches, IntFunction<Dataset<Row>> branch) {
    return IntStream.range(0, branches).mapToObj(branch).reduce(Dataset::union).orElseThrow();
  }

  private static Query filters(
      String name, int count, BiFunction<Integer, Integer, String> filter) {
    return new Query(
        name,
        (spark, run) ->
            union(
                    count,
                    i ->
                        spark
                            .table("events")
                            .filter(filter.apply(i, run))
                            .withColumn("tag", lit(i)))
                .groupBy("tag")
                .sum("score"));
  }

  private static Query totals(String name, int count, BiFunction<Integer, Integer, String> filter) {
    return new Query(
        name,
        (spark, run) ->
            union(
                count,
                i ->
                    spark
                        .table("events")
                        .filter(filter.apply(i, run))
                        .selectExpr("'part " + i + "'", "count(*)", "avg(score)")));
  }

  private static Dataset<Row> literalFrames(SparkSession spark, int run, int count) {
    StructType schema = StructType.fromDDL("id INT, label STRING");
    return union(
        count, i -> spark.createDataFrame(List.of(RowFactory.create(i + run, "row " + i)), schema));
  }

  private static Query sum(String name, IntFunction<String> value) {
    return Query.sql(name, run -> "SELECT sum(" + value.apply(run) + ") FROM events");
  }

  private static Query choice(String name, int branches, IntFunction<String> test) {
    return sum(
        name,
        run ->
            "CASE "
                + repeat(branches, " ", i -> "WHEN " + test.apply(i) + " THEN " + (7 * i + run))
                + " END");
  }

  private static Dataset<Row> chain(SparkSession spark, int run, int steps) {
    Dataset<Row> frame = spark.table("events").select("code");
    for (int i = 0; i < steps; i++) {
      frame =
          frame.withColumn(
              "code", when(col("code").equalTo(i), 1000 + i + run).otherwise(col("code")));
    }
    return frame.selectExpr("sum(code)");
  }

  private static Dataset<Row> replace(SparkSession spark, int run) {
    var names =
        IntStream.range(0, 200).boxed().collect(toMap(i -> "code-" + i, i -> "n" + (i + run)));
    return spark.table("events").na().replace("name", names).groupBy("name").count();
  }

  private static Query fields(String name, int count) {
    return Query.sql(
        name,
        run ->
            "SELECT sum(%s + %d) FROM (SELECT %s FROM (SELECT split(line, ',') p FROM events))"
                .formatted(
                    repeat(count, " + ", i -> "length(f" + i + ")"),
                    run,
                    repeat(count, ", ", i -> "p[" + i + "] f" + i)));
  }
}
