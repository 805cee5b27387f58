package dev.skiff.bench.suite;

import dev.skiff.bench.race.DataFolder;
import dev.skiff.bench.race.Laps;
import dev.skiff.bench.race.Query;
import dev.skiff.bench.race.Race;
import dev.skiff.bench.race.Report;
import dev.skiff.bench.race.Runner;
import dev.skiff.bench.race.Sessions;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Sliding aggregates over a million rows at three widths, in the local engine and in Spark's tasks.
 */
final class SlidingSuite implements Suite {
  private static final int ROWS = 1_000_000;
  private static final List<Integer> WIDTHS = List.of(3, 30, 1000);
  private static final int WARM_UPS = 4;
  private static final int TIMED_RUNS = 5;

  /** From this width on, stock Spark takes seconds and runs only once, warmed by the others. */
  private static final int SLOW_WIDTH = 100;

  private record Shape(String call, String unit) {
    Query at(int width) {
      return Query.sql(
          "%s, %s %s".formatted(call, unit, width),
          run ->
              "SELECT count(v), sum(v + %s) FROM (SELECT %s OVER (PARTITION BY symbol ORDER BY tick %s %s PRECEDING) v FROM ticks)"
                  .formatted(run, call, unit, width - 1));
    }
  }

  private final List<Shape> shapes;

  SlidingSuite(List<String> numbers) {
    shapes =
        Bench.chosen(
            List.of(
                new Shape("avg(price)", "ROWS"),
                new Shape("max(price)", "ROWS"),
                new Shape("stddev(price)", "RANGE"),
                new Shape("corr(price, volume)", "ROWS")),
            numbers);
  }

  @Override
  public boolean run() {
    try (Sessions sessions = Sessions.start()) {
      Path folder =
          DataFolder.generated(
              "ticks",
              path ->
                  sessions
                      .stock()
                      .sql(
                          "SELECT id % 10 symbol, id div 10 tick, 100 + hash(id) / 1e9 price, 1e4 + hash(id, 1) / 1e6 volume FROM range(0, "
                              + ROWS
                              + ", 1, 2)")
                      .write()
                      .parquet(path.toString()));
      Sessions inTasks = sessions.fresh();
      inTasks.skiff().conf().set("spark.skiff.local.enabled", false);
      Stream.of(sessions.stock(), sessions.skiff(), inTasks.skiff())
          .forEach(
              spark -> spark.read().parquet(folder.toString()).createOrReplaceTempView("ticks"));
      Report report =
          new Report(shapes.stream().map(shape -> shape.at(1000).name() + ", in tasks").toList());
      for (Shape shape : shapes) {
        for (int width : WIDTHS) {
          race(shape.at(width), width >= SLOW_WIDTH, sessions, inTasks).forEach(report::add);
        }
      }
      return report.finish();
    }
  }

  private static List<Race> race(Query query, boolean slow, Sessions sessions, Sessions inTasks) {
    Runner stock = Runner.stock(sessions);
    Runner local = Runner.skiff(sessions);
    Runner tasks = Runner.skiff(inTasks);
    for (int run = 0; run < WARM_UPS + TIMED_RUNS; run++) {
      if (run == 0 || !slow) {
        stock.run(query, run);
      }
      local.run(query, run);
      tasks.run(query, run);
    }
    Laps baseline = new Laps(stock.laps(), slow ? 0 : WARM_UPS);
    return List.of(
        new Race(query.name(), baseline, new Laps(local.laps(), WARM_UPS)),
        new Race(query.name() + ", in tasks", baseline, new Laps(tasks.laps(), WARM_UPS)));
  }
}
