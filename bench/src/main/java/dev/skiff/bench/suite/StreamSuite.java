package dev.skiff.bench.suite;

import dev.skiff.bench.race.Lap;
import dev.skiff.bench.race.Laps;
import dev.skiff.bench.race.Query;
import dev.skiff.bench.race.Race;
import dev.skiff.bench.race.Report;
import dev.skiff.bench.race.Table;
import java.util.List;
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
    Report report =
        new Report(races.stream().map(Race::name).toList()).withEngineColumns().withSerialShare();
    try (DuckDb duckDb = new DuckDb()) {
      duckDb.register(tables);
      for (int i = 0; i < races.size(); i++) {
        report.add(races.get(i).with(Race.DUCKDB, duckDb.run(chosen.get(i).text(), 0, 1)));
      }
    }
    List<Laps> local =
        races.stream().map(Race::skiff).filter(laps -> laps.routes().equals("local")).toList();
    double serial =
        local.stream()
                .mapToDouble(laps -> laps.engineMillis() * laps.median(Lap::serialShare))
                .sum()
            / local.stream().mapToDouble(Laps::engineMillis).sum();
    boolean agreed = report.finish();
    System.out.println(
        "Only one thread could do " + Table.percent(serial) + " of the engine's work");
    return agreed;
  }
}
