package dev.skiff.bench.suite;

import dev.skiff.Skiff;
import dev.skiff.bench.race.Laps;
import dev.skiff.bench.race.Query;
import dev.skiff.bench.race.Race;
import dev.skiff.bench.race.Report;
import dev.skiff.bench.race.Runner;
import dev.skiff.bench.race.Sessions;
import java.util.List;
import java.util.stream.Stream;

/**
 * A scan, a join and a large aggregate on growing inputs with the size limit lifted, each with the
 * column cache empty and full. Spark has caught up where the speed-up falls to 1.
 */
final class CrossoverSuite implements Suite {
  private static final int WARM_UPS = 2;
  private static final int TIMED_RUNS = 3;
  private static final List<Query> QUERIES =
      Stream.of(6, 1, 3, 18).map(number -> new TpchQuery(number).query()).toList();

  private final List<Double> scales;

  CrossoverSuite(List<String> arguments) {
    scales =
        arguments.isEmpty()
            ? List.of(0.01, 0.1, 0.3, 1.0, 2.0)
            : arguments.stream().map(TpchData::parseScale).toList();
  }

  @Override
  public boolean run() {
    try (Sessions sessions = Sessions.start()) {
      sessions.skiff().conf().set("spark.skiff.local.maxBytes", "1t");
      Report report =
          new Report(List.of("Q18 at scale 0.001, cached"))
              .withEngineColumns()
              .millis(
                  "estimate MB", r -> r.skiff().median(l -> l.decision().estimatedBytes()) / 1e6);
      for (double scale : scales) {
        sessions.both().forEach(TpchData.tables(scale, sessions.stock())::register);
        QUERIES.forEach(query -> race(sessions, query, scale).forEach(report::add));
      }
      return report.finish();
    }
  }

  private static List<Race> race(Sessions sessions, Query query, double scale) {
    String name = query.name() + " at scale " + scale;
    Runner cold = Runner.skiff(sessions);
    for (int run = 0; run < WARM_UPS + TIMED_RUNS; run++) {
      Skiff.clearCache(sessions.skiff());
      cold.run(query, run);
    }
    Laps coldLaps = new Laps(cold.laps(), WARM_UPS);
    Race cached = Race.interleaved(sessions, query, WARM_UPS, TIMED_RUNS);
    return List.of(
        new Race(name + ", cold", cached.stock(), coldLaps),
        new Race(name + ", cached", cached.stock(), cached.skiff()));
  }
}
