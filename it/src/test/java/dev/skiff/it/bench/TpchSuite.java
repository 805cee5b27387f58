package dev.skiff.it.bench;

import dev.skiff.it.race.Answer;
import dev.skiff.it.race.Laps;
import dev.skiff.it.race.Query;
import dev.skiff.it.race.Race;
import dev.skiff.it.race.Report;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;

/** TPC-H on stock Spark, Skiff and DuckDB: the median of each query's second to fourth run. */
final class TpchSuite extends FreshJvmSuite {
  private final double scale;
  private final List<TpchQuery> chosen;

  TpchSuite(List<String> arguments) {
    super("tpch", arguments, 1, 3);
    scale = arguments.isEmpty() ? 0.01 : TpchData.parseScale(arguments.get(0));
    chosen =
        Bench.chosen(
            IntStream.rangeClosed(1, TpchQuery.COUNT).mapToObj(TpchQuery::new).toList(),
            arguments.stream().skip(1).toList());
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
    List<Race> races = race();
    List<String> texts =
        chosen.stream()
            .flatMap(query -> IntStream.range(0, runs()).mapToObj(query.text()))
            .toList();
    List<Laps> duckDbLaps = byQuery(DuckDb.run(tables, texts));
    IdentityHashMap<Race, Laps> duckDb = new IdentityHashMap<>();
    IntStream.range(0, races.size()).forEach(i -> duckDb.put(races.get(i), duckDbLaps.get(i)));

    System.out.printf("TPC-H at scale %s, %.1f MB of Parquet%n%n", scale, tables.megabytes());
    ToDoubleFunction<Race> againstDuckDb =
        race -> race.skiff().engineMillis() / duckDb.get(race).millis();
    Report report =
        new Report(races.stream().map(Race::name).toList())
            .withEngineColumns()
            .millis("DuckDB ms", race -> duckDb.get(race).millis())
            .ratio("engine/DuckDB", againstDuckDb);
    races.forEach(report::add);
    boolean agreed = report.finish();
    report.printGeometricMean("Engine's time over DuckDB's", againstDuckDb);
    List<String> differing =
        races.stream()
            .filter(race -> !race.stock().agreeWith(duckDb.get(race), Answer::matchesOtherEngine))
            .map(Race::name)
            .toList();
    System.out.println(
        differing.isEmpty() ? "DuckDB's answers agree" : "DuckDB's answers DIFFER: " + differing);
    return agreed && differing.isEmpty();
  }
}
