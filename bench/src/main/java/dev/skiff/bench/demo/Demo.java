package dev.skiff.bench.demo;

import dev.skiff.bench.race.Command;
import dev.skiff.bench.race.DataFolder;
import dev.skiff.bench.race.Query;
import dev.skiff.bench.race.Race;
import dev.skiff.bench.race.Report;
import dev.skiff.bench.race.Sessions;
import dev.skiff.bench.race.UsageException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;

/** Times everyday queries with and without Skiff, on the user's file or on generated sales. */
public final class Demo {
  private static final int WARM_UPS = 3;
  private static final int TIMED_RUNS = 5;

  private Demo() {}

  public static void main(String[] arguments) {
    Command.exitAfter(() -> run(List.of(arguments)));
  }

  private static boolean run(List<String> arguments) {
    if (arguments.size() > 1 || arguments.contains("--help") || arguments.contains("-h")) {
      throw new UsageException("Usage: bin/demo [FILE.csv | FILE.parquet]");
    }
    Optional<InputFile> given = arguments.stream().findFirst().map(Path::of).map(InputFile::of);
    try (Sessions sessions = Sessions.start()) {
      return race(sessions, given.orElseGet(() -> InputFile.of(sales(sessions.stock()))));
    }
  }

  private static boolean race(Sessions sessions, InputFile file) {
    long rows = file.register(sessions, DemoQueries.VIEW);
    List<Query> queries = DemoQueries.over(sessions.stock().table(DemoQueries.VIEW));
    System.out.printf(
        "%s has %,d rows. Each time is the median of %d runs after %d warm-ups.%n",
        file.path(), rows, TIMED_RUNS, WARM_UPS);
    Report report = new Report(queries.stream().map(Query::name).toList());
    queries.forEach(query -> report.add(Race.interleaved(sessions, query, WARM_UPS, TIMED_RUNS)));
    return report.finish();
  }

  private static Path sales(SparkSession spark) {
    String name = "sales.parquet";
    Path folder =
        DataFolder.generated(
            "demo",
            target ->
                spark
                    .range(0, 50_000, 1, 1)
                    .selectExpr(
                        "id AS order_id",
                        "elt(pmod(hash(id), 4) + 1, 'north', 'south', 'east', 'west') AS region",
                        "concat('product ', pmod(hash(id, 1), 500)) AS product",
                        "date_add(DATE '2024-01-01', pmod(hash(id, 2), 366)) AS day",
                        "pmod(hash(id, 3), 50000) / 100 AS amount")
                    .write()
                    .parquet(target.resolve(name).toString()));
    return folder.resolve(name);
  }
}
