package dev.skiff.bench.suite;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.skiff.bench.race.Laps;
import dev.skiff.bench.race.Query;
import dev.skiff.bench.race.Race;
import dev.skiff.bench.race.Report;
import dev.skiff.bench.race.Rival;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;

/**
 * The first queries of a new JVM, from a started session to their rows. Each opens a file of its
 * own, and much of their time goes to loading classes.
 */
final class ColdSuite extends FreshJvmSuite {
  private static final int JVMS = 3;

  /** The SQL has {@code %s} in place of the table. */
  private record Step(String name, String table, String sql) {}

  private static final List<Step> STEPS =
      List.of(
          new Step(
              "first query",
              "orders",
              "SELECT o_orderpriority, sum(o_totalprice) FROM %s WHERE o_custkey > 7 GROUP BY 1"),
          new Step(
              "second query",
              "lineitem",
              "SELECT l_shipmode, sum(l_quantity) FROM %s WHERE l_partkey > 9 GROUP BY 1"));

  @SuppressWarnings("NullAway.Init") // Generating the tables comes first.
  private Tables files;

  ColdSuite() {
    super("cold", List.of(), 0, 1);
  }

  /** Names no table, since opening one before the clock starts would warm Spark up. */
  @Override
  Tables tables(SparkSession spark) {
    files = TpchData.tables(0.01, spark);
    return new Tables(files.folder(), List.of());
  }

  @Override
  List<Query> queries() {
    return STEPS.stream().map(this::query).toList();
  }

  private Query query(Step step) {
    return new Query(
        step.name(),
        (spark, run) -> {
          spark.read().parquet(files.path(step.table())).createOrReplaceTempView(step.table());
          return spark.sql(step.sql().formatted(step.table()));
        });
  }

  @Override
  public boolean run() {
    prepare();
    List<List<Race>> rounds =
        IntStream.range(0, JVMS).mapToObj(round -> race(Rival.available())).toList();
    Report report = new Report(STEPS.stream().map(Step::name).toList()).withEngineColumns();
    try (DuckDb duckDb = new DuckDb()) {
      for (int i = 0; i < STEPS.size(); i++) {
        int index = i;
        Step step = STEPS.get(i);
        String sql = step.sql().formatted(DuckDb.parquet(files.path(step.table())));
        Race race = pooled(Lists.transform(rounds, round -> round.get(index)));
        report.add(race.with(Race.DUCKDB, duckDb.run(run -> sql, 0, 1)));
      }
    }
    return report.finish();
  }

  /** Takes one query's races in several JVMs as the runs of one race. */
  private static Race pooled(List<Race> races) {
    Race first = races.get(0);
    return new Race(
        first.name(),
        pooled(races, Race::stock),
        pooled(races, Race::skiff),
        Maps.toMap(
            first.others().keySet(), title -> pooled(races, race -> race.others().get(title))));
  }

  private static Laps pooled(List<Race> races, Function<Race, Laps> contender) {
    return new Laps(
        races.stream().flatMap(race -> contender.apply(race).all().stream()).toList(), 0);
  }
}
