package dev.skiff.bench.soak;

import dev.skiff.bench.race.Answer;
import dev.skiff.bench.race.Sessions;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.LongAccumulator;

/** Makes every place where the engine allocates or reads fail, under each kind of operator. */
public final class FaultsTrial {
  private static final int LOOKUPS_BEFORE_AN_INDEX = 4;

  private record Shape(String name, int warmUps, String sql) {}

  private static final Shape CSV =
      new Shape("CSV", 0, "SELECT id, upper(note) FROM small WHERE n = 500");

  private static final List<Shape> SHAPES =
      List.of(
          new Shape(
              "Parquet", 0, "SELECT tag, sum(n), max(note), sum(price) FROM big GROUP BY tag"),
          CSV,
          new Shape("limit", 0, "SELECT id, note FROM big LIMIT 5"),
          new Shape("cached table", 0, "SELECT tag, count(DISTINCT n) FROM kept GROUP BY tag"),
          new Shape("index", LOOKUPS_BEFORE_AN_INDEX, "SELECT n FROM big WHERE id = 4242"),
          new Shape(
              "join",
              1,
              "SELECT count(*), sum(b.n) FROM big b JOIN small s ON b.id = s.id + 1 LEFT JOIN small t ON t.id = b.n"),
          new Shape(
              "window and sort",
              1,
              "SELECT id, rank() OVER (PARTITION BY tag ORDER BY n, id) r, sum(n) OVER (ORDER BY id ROWS 3 PRECEDING) FROM small WHERE id < 300 ORDER BY r, id"),
          new Shape(
              "subquery and explode",
              1,
              "SELECT sort_array(collect_set(x)) FROM (SELECT explode(array(n, id)) x FROM small WHERE id < (SELECT min(n) FROM small))"));

  private FaultsTrial() {}

  static List<String> run(int passes) {
    try (Sessions sessions = Sessions.start(Map.of("spark.sql.shuffle.partitions", 2))) {
      FaultSweep sweep =
          new FaultSweep(sessions.skiff(), passes, EnumSet.allOf(FaultSweep.Failure.class));
      sweep(sessions, sweep, SHAPES);
      System.out.printf("  %d failures injected: %s%n", sweep.counts().size(), sweep.counts());
      return sweep.problems();
    }
  }

  /** Sweeps one scan and the iterator. The sessions must be the trial's own. */
  public static FaultSweep runBriefly(Sessions sessions) {
    FaultSweep sweep =
        new FaultSweep(
            sessions.skiff(), 1, EnumSet.of(FaultSweep.Failure.HEAP, FaultSweep.Failure.IO));
    sweep(sessions, sweep, List.of(CSV));
    return sweep;
  }

  private static void sweep(Sessions sessions, FaultSweep sweep, List<Shape> shapes) {
    sessions.both().forEach(spark -> createViews(spark, sessions.stock()));
    for (Shape shape : shapes) {
      Answer expected = Samples.answer(sessions.stock().sql(shape.sql()));
      // A plan keeps the stages that Spark has finished, so each attempt makes its own.
      sweep.sweep(
          shape.name(),
          shape.warmUps(),
          () -> Samples.answer(sessions.skiff().sql(shape.sql())).matches(expected));
    }
    sweepUserCode(sessions, sweep);
    sessions.both().forEach(spark -> spark.table("kept").unpersist(true));
  }

  private static void createViews(SparkSession spark, SparkSession stock) {
    Samples.read(spark.read().options(WatchedFileSystem.OPTIONS), Samples.parquet(stock, 0))
        .createOrReplaceTempView("big");
    Samples.read(spark.read().options(WatchedFileSystem.OPTIONS), Samples.csv(stock, 0))
        .createOrReplaceTempView("small");
    Samples.read(spark.read(), Samples.csv(stock, 1)).createOrReplaceTempView("kept");
    spark.table("kept").cache().count();
  }

  /** A query must give each row once and in order, and an accumulator must count it once. */
  private static void sweepUserCode(Sessions sessions, FaultSweep sweep) {
    LongAccumulator calls = sessions.skiff().sparkContext().longAccumulator();
    MapFunction<Long, Long> counted =
        id -> {
          calls.add(1);
          return id;
        };
    List<Dataset<Long>> queries =
        sessions.both().stream()
            .map(spark -> spark.sql("SELECT id FROM small"))
            .map(ids -> ids.as(Encoders.LONG()).map(counted, Encoders.LONG()))
            .toList();
    List<Long> expected = queries.get(0).collectAsList();
    sweep.sweep(
        "user code",
        1,
        () -> {
          calls.reset();
          return queries.get(1).collectAsList().equals(expected) && calls.sum() == expected.size();
        });
  }
}
