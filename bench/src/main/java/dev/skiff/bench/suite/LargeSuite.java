package dev.skiff.bench.suite;

import dev.skiff.bench.race.Lap;
import dev.skiff.bench.race.Query;
import dev.skiff.bench.race.Race;
import dev.skiff.bench.race.Report;
import dev.skiff.bench.race.Sessions;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Queries over the limit, which should cost what they cost without the extension. The limit is
 * lowered instead of the data raised: on short jobs, a fixed cost per query shows the most.
 */
final class LargeSuite implements Suite {
  private static final int WARM_UPS = 15;
  private static final int TIMED_RUNS = 30;

  @Override
  public boolean run() {
    try (Sessions sessions = Sessions.start()) {
      sessions.both().forEach(TpchData.tables(0.1, sessions.stock())::register);
      sessions.skiff().conf().set("spark.skiff.local.maxBytes", "64k");
      List<Query> queries =
          Stream.of(6, 12, 13, 3).map(number -> new TpchQuery(number).query()).toList();
      Report report =
          new Report(queries.stream().map(Query::name).toList())
              .column(
                  "overhead",
                  race -> String.format(Locale.ROOT, "%+.1f%%", 100 / race.speedUp() - 100))
              .column("decision ms", race -> String.format(Locale.ROOT, "%.2f", decision(race)));
      queries.forEach(query -> report.add(Race.interleaved(sessions, query, WARM_UPS, TIMED_RUNS)));
      return report.finish();
    }
  }

  /** The router runs while Spark plans, so its cost is what planning gains. */
  private static double decision(Race race) {
    return race.skiff().median(Lap::planningMillis) - race.stock().median(Lap::planningMillis);
  }
}
