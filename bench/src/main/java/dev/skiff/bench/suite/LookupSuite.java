package dev.skiff.bench.suite;

import static org.apache.spark.sql.functions.col;

import dev.skiff.bench.race.DataFolder;
import dev.skiff.bench.race.Query;
import dev.skiff.bench.race.Race;
import dev.skiff.bench.race.Report;
import dev.skiff.bench.race.Sessions;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** {@code filter(key == i).select(..).first()} in a loop, on keys that are stored in no order. */
final class LookupSuite implements Suite {
  private static final List<Integer> SIZES = List.of(15_000, 150_000, 1_500_000);
  private static final int LOOP = 5000;
  private static final int WARM_UPS = 40;
  private static final int TIMED_RUNS = 60;

  /** A prime that divides no size, so that multiplying by it permutes the keys. */
  private static final long STRIDE = 104_729;

  @Override
  public boolean run() {
    try (Sessions sessions = Sessions.start();
        DuckDb duckDb = new DuckDb()) {
      List<Query> lookups = SIZES.stream().map(rows -> lookup(sessions, rows)).toList();
      // The loop that this stands for warms Catalyst up, for both contenders.
      for (int run = 0; run < LOOP; run++) {
        lookups
            .get(1)
            .builder()
            .apply(sessions.skiff(), WARM_UPS + TIMED_RUNS + run)
            .collectAsList();
      }
      Report report = new Report(lookups.stream().map(Query::name).toList()).withEngineColumns();
      for (int i = 0; i < SIZES.size(); i++) {
        int rows = SIZES.get(i);
        String files = DuckDb.parquet(folder(sessions, rows).toString());
        IntFunction<String> sql =
            run ->
                "SELECT amount, name FROM " + files + " WHERE key = " + key(run, rows) + " LIMIT 1";
        Race race = Race.interleaved(sessions, lookups.get(i), WARM_UPS, TIMED_RUNS);
        report.add(race.with(Race.DUCKDB, duckDb.run(sql, WARM_UPS, TIMED_RUNS)));
      }
      return report.finish();
    }
  }

  private static long key(int run, int rows) {
    return run * 7919L % rows;
  }

  private static Path folder(Sessions sessions, int rows) {
    return DataFolder.generated(
        "lookup-" + rows,
        target ->
            sessions
                .stock()
                .range(0, rows, 1, 1)
                .selectExpr(
                    "id * " + STRIDE + " % " + rows + " AS key",
                    "hash(id) / 100 AS amount",
                    "concat('name ', id % 5000) AS name")
                .write()
                .parquet(target.toString()));
  }

  private static Query lookup(Sessions sessions, int rows) {
    Path folder = folder(sessions, rows);
    Map<Object, Dataset<Row>> frames =
        Map.of(
            sessions.stock(), sessions.stock().read().parquet(folder.toString()),
            sessions.skiff(), sessions.skiff().read().parquet(folder.toString()));
    // first() is limit(1) and a collect.
    return new Query(
        String.format(Locale.ROOT, "%,d rows", rows),
        (spark, run) ->
            Objects.requireNonNull(frames.get(spark))
                .filter(col("key").equalTo(key(run, rows)))
                .select("amount", "name")
                .limit(1));
  }
}
