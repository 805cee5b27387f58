package dev.skiff.bench.suite;

import com.google.common.math.Quantiles;
import dev.skiff.bench.race.Laps;
import dev.skiff.bench.race.Query;
import dev.skiff.bench.race.Race;
import dev.skiff.bench.race.Report;
import dev.skiff.bench.race.Sessions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The rewrites on their own: the local engine is off, so both sides run Spark's jobs. */
final class RewritesSuite implements Suite {
  private static final int WARM_UPS = 2;

  private final List<Query> queries;
  private final int timedRuns;

  /** For each session, the time that each run of the current query took to build its DataFrame. */
  private final Map<SparkSession, List<Double>> building = new HashMap<>();

  RewritesSuite(List<Query> all, int timedRuns, List<String> numbers) {
    this.timedRuns = timedRuns;
    queries = Bench.chosen(all, numbers);
  }

  @Override
  public boolean run() {
    try (Sessions sessions = Sessions.start()) {
      sessions.both().forEach(RewriteQueries.tables(sessions.stock())::register);
      sessions.skiff().conf().set("spark.skiff.local.enabled", false);
      Report report =
          new Report(queries.stream().map(Query::name).toList())
              .ratio(
                  "action only",
                  race ->
                      action(race.stock(), sessions.stock())
                          / action(race.skiff(), sessions.skiff()))
              .column("rewrites", race -> String.valueOf(lastRewrites(sessions.skiff())));
      for (Query query : queries) {
        building.clear();
        report.add(Race.interleaved(sessions, timed(query), WARM_UPS, timedRuns));
      }
      return report.finish();
    }
  }

  private Query timed(Query query) {
    return new Query(
        query.name(),
        (spark, run) -> {
          long start = System.nanoTime();
          var frame = query.builder().apply(spark, run);
          building
              .computeIfAbsent(spark, key -> new ArrayList<>())
              .add((System.nanoTime() - start) / 1e6);
          return frame;
        });
  }

  /** Leaves out Spark's analysis of each step of a loop, which comes before any rewrite can. */
  private double action(Laps laps, SparkSession spark) {
    return Quantiles.median()
        .compute(
            IntStream.range(WARM_UPS, laps.all().size())
                .mapToDouble(
                    run ->
                        laps.all().get(run).millis()
                            - Objects.requireNonNull(building.get(spark)).get(run))
                .toArray());
  }

  private static int lastRewrites(SparkSession skiff) {
    List<Row> history = skiff.sql("SELECT size(rewrites) FROM skiff_history()").collectAsList();
    return history.get(history.size() - 1).getInt(0);
  }
}
