package dev.skiff.bench.soak;

import com.google.common.collect.Lists;
import dev.skiff.bench.race.DataFolder;
import dev.skiff.bench.race.Query;
import dev.skiff.bench.race.Race;
import dev.skiff.bench.race.Report;
import dev.skiff.bench.race.Sessions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.functions;

/**
 * Plans that are large in one way, each at two sizes. Skiff must not add much to stock's time at
 * either, so its own part can grow no faster than Spark's.
 */
final class LargePlans {
  private static final double MOST_TIME = 1.5;

  /** Less than this cannot be told from noise in a single lap. */
  private static final double SLACK_MILLIS = 500;

  private record Shape(String unit, int size, IntFunction<Query> query) {}

  private static final List<Shape> SHAPES =
      List.of(
          new Shape("columns of a file", 5000, LargePlans::wideFile),
          new Shape("computed columns", 5000, LargePlans::wideList),
          new Shape("aggregates", 2000, LargePlans::aggregates),
          new Shape("union branches", 1000, LargePlans::union),
          new Shape("nested calls", 150, LargePlans::nested),
          new Shape("small files", 10_000, LargePlans::files));

  private LargePlans() {}

  static List<String> run(int percent) {
    try (Sessions sessions = Sessions.start(Map.of("spark.skiff.strict", true))) {
      List<Query> queries = new ArrayList<>();
      for (Shape shape : SHAPES) {
        int most = shape.size() * percent / 100;
        Race.interleaved(sessions, shape.query().apply(shape.size() / 100), 2, 1);
        for (int size : List.of(Math.max(1, most / 10), most)) {
          queries.add(new Query(size + " " + shape.unit(), shape.query().apply(size).builder()));
        }
      }
      Report report = new Report(queries.stream().map(Query::name).toList()).withEngineColumns();
      List<String> problems = new ArrayList<>();
      for (Query query : queries) {
        Race race = Race.interleaved(sessions, query, 0, 1);
        report.add(race);
        if (race.skiff().millis() > MOST_TIME * race.stock().millis() + SLACK_MILLIS) {
          problems.add(query.name() + " take much longer than on stock Spark");
        }
      }
      if (!report.finish()) {
        problems.add("answers differ");
      }
      return problems;
    }
  }

  private static String list(int count, String separator, IntFunction<String> part) {
    return IntStream.range(0, count).mapToObj(part).collect(Collectors.joining(separator));
  }

  private static Query wideFile(int columns) {
    Path folder =
        files(
            "wide-" + columns,
            1,
            file -> list(100, "\n", row -> list(columns, ",", column -> "" + row * column)));
    return new Query(
        "",
        (spark, run) ->
            spark
                .read()
                .schema(list(columns, ",", column -> "c" + column + " INT"))
                .csv(folder.toString())
                .where("c1 > " + run));
  }

  private static Query wideList(int columns) {
    return Query.sql(
        "", run -> "SELECT " + list(columns, ",", i -> "id + " + (i + run)) + " FROM range(100)");
  }

  private static Query aggregates(int count) {
    return Query.sql(
        "",
        run ->
            "SELECT %s FROM range(1000) GROUP BY id %% 3"
                .formatted(list(count, ",", i -> "max(id + " + (i + run) + ")")));
  }

  /** In brackets of 50, since Spark's analyser overflows the stack on one chain of 1,000. */
  private static Query union(int branches) {
    return Query.sql(
        "",
        run ->
            Lists.partition(
                    IntStream.range(0, branches)
                        .mapToObj(i -> "SELECT id * " + run + " FROM range(0, " + i % 7 + ", 1, 1)")
                        .toList(),
                    50)
                .stream()
                .map(part -> "(" + String.join(" UNION ALL ", part) + ")")
                .collect(Collectors.joining(" UNION ALL ")));
  }

  /** At 400 calls, Spark overflows the default stack before it has a plan. */
  private static Query nested(int depth) {
    return new Query(
        "",
        (spark, run) -> {
          org.apache.spark.sql.Column value = functions.col("id");
          for (int i = 0; i < depth; i++) {
            value = i % 2 == 0 ? value.plus(run + i) : functions.hash(value).cast("long");
          }
          return spark.range(1000).select(value.as("value"));
        });
  }

  private static Query files(int count) {
    Path folder = files("files-" + count, count, file -> file + "\n");
    return new Query(
        "",
        (spark, run) ->
            spark.read().schema("n INT").csv(folder.toString()).selectExpr("sum(n + " + run + ")"));
  }

  private static Path files(String name, int count, IntFunction<String> content) {
    return DataFolder.generated(
        name,
        into -> {
          try {
            Files.createDirectories(into);
            for (int i = 0; i < count; i++) {
              Files.writeString(into.resolve(i + ".csv"), content.apply(i));
            }
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }
}
