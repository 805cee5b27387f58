package dev.skiff.bench.suite;

import dev.skiff.bench.race.Query;
import dev.skiff.bench.race.Race;
import dev.skiff.bench.race.Report;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.SparkSession;

/**
 * The first run of each TPC-H query on files that do not fit, with the heap that PySpark gives a
 * driver.
 */
final class StreamSuite extends FreshJvmSuite {
  private final double scale;
  private final List<TpchQuery> chosen;

  StreamSuite(List<String> arguments) {
    super("stream", arguments, 0, 1);
    scale = arguments.isEmpty() ? 1 : TpchData.parseScale(arguments.get(0));
    chosen = TpchSuite.chosen(arguments.stream().skip(1).toList());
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
  List<String> jvmOptions() {
    return List.of("-Xmx1g");
  }

  @Override
  public boolean run() {
    Tables tables = prepare();
    List<Race> races = race(List.of());
    System.out.printf("TPC-H at scale %s, %.0f MB of Parquet%n", scale, tables.megabytes());
    Report report = new Report(races.stream().map(Race::name).toList()).withEngineColumns();
    try (DuckDb duckDb = new DuckDb()) {
      duckDb.register(tables);
      for (int i = 0; i < races.size(); i++) {
        report.add(races.get(i).with(Race.DUCKDB, duckDb.run(chosen.get(i).text(), 0, 1)));
      }
    }
    races.stream()
        .min(Comparator.comparingDouble(Race::speedUp))
        .ifPresent(
            worst ->
                System.out.printf(
                    Locale.ROOT, "The worst is %s, at %.2fx%n", worst.name(), worst.speedUp()));
    return report.finish();
  }
}
