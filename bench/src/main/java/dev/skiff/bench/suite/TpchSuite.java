package dev.skiff.bench.suite;

import dev.skiff.bench.race.Laps;
import dev.skiff.bench.race.Query;
import dev.skiff.bench.race.Race;
import dev.skiff.bench.race.Report;
import dev.skiff.bench.race.Rival;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;

/** TPC-H on every contender: the median of each query's second to fourth run. */
final class TpchSuite extends FreshJvmSuite {
  private static final int WARM_UPS = 1;
  private static final int TIMED_RUNS = 3;

  private final double scale;
  private final List<TpchQuery> chosen;

  TpchSuite(List<String> arguments) {
    super("tpch", arguments, WARM_UPS, TIMED_RUNS);
    scale = arguments.isEmpty() ? 0.01 : TpchData.parseScale(arguments.get(0));
    chosen = chosen(arguments.stream().skip(1).toList());
  }

  static List<TpchQuery> chosen(List<String> numbers) {
    return Bench.chosen(
        IntStream.rangeClosed(1, TpchQuery.COUNT).mapToObj(TpchQuery::new).toList(), numbers);
  }

  @Override
  Tables tables(SparkSession spark) {
    return TpchData.tables(scale, spark);
  }

  @Override
  List<Query> queries() {
    return chosen.stream().map(TpchQuery::query).toList();
  }

  @Override
  public boolean run() {
    Tables tables = prepare();
    List<Race> races = race(Rival.available());
    System.out.printf("TPC-H at scale %s, %.1f MB of Parquet%n", scale, tables.megabytes());
    Report report =
        new Report(races.stream().map(Race::name).toList())
            .withEngineColumns()
            .ratio(
                "engine / DuckDB",
                race ->
                    race.skiff().engineMillis()
                        / Objects.requireNonNull(race.others().get(Race.DUCKDB)).millis());
    try (DuckDb duckDb = new DuckDb()) {
      // From the second run on, Skiff has its columns in memory too.
      duckDb.load(tables);
      for (int i = 0; i < races.size(); i++) {
        Laps reference = duckDb.run(chosen.get(i).text(), WARM_UPS, TIMED_RUNS);
        report.add(races.get(i).with(Race.DUCKDB, reference));
      }
    }
    return report.finish();
  }
}
