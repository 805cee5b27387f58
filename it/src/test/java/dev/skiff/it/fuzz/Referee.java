package dev.skiff.it.fuzz;

import com.google.common.collect.Iterables;
import dev.skiff.bench.race.Decision;
import dev.skiff.bench.race.Sessions;
import dev.skiff.internal.history.Reports;
import dev.skiff.it.fuzz.Trial.Verdict;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Runs cases on stock Spark and on Skiff in strict mode, and judges their differences. */
final class Referee {
  private final Sessions sessions;
  private final Path folder;
  private final Map<String, Table> loaded = new HashMap<>();
  private long lastDecision = Long.MIN_VALUE;

  /** Works in sessions of its own, and writes Parquet tables to the folder. */
  Referee(Sessions parents, Path folder) {
    this.sessions = parents.fresh();
    this.folder = folder;
    sessions.skiff().conf().set("spark.skiff.strict", true);
    sessions.skiff().conf().set("spark.skiff.planning.check", true);
  }

  Trial trial(Case example, SetUp setUp) {
    example.tablesUsed().forEach(this::load);
    Outcome stock = run(sessions.stock(), example, setUp);
    Outcome skiff = run(sessions.skiff(), example, setUp);
    // A query that fails before it is planned leaves no row in the history.
    Decision decision = Iterables.getLast(Decision.history(sessions.skiff()), Decision.NONE);
    boolean isNew = decision.id() != lastDecision;
    Outcome otherwise =
        example.action() == Action.COLLECT ? skiff : byAction(example, stock, skiff);
    lastDecision = Reports.lastId(sessions.skiff());
    return new Trial(stock, otherwise, isNew ? decision : Decision.NONE);
  }

  /**
   * Returns the collected outcome, unless the case's action gives other rows where Spark's gives
   * the same.
   */
  private Outcome byAction(Case example, Outcome stock, Outcome collected) {
    Function<SparkSession, Outcome> act =
        spark ->
            Outcome.of(
                spark, example.query().sql(), false, frame -> example.action().rows(frame, folder));
    if (!(collected instanceof Outcome.Rows) || !(stock instanceof Outcome.Rows)) {
      return collected;
    }
    Outcome acted = act.apply(sessions.skiff());
    return acted.equals(unordered(collected))
            || !act.apply(sessions.stock()).equals(unordered(stock))
        ? collected
        : new Outcome.Failure(
            "ACTIONS_DIFFER",
            new AssertionError(
                example.action() + " gives " + acted.describeAgainst(unordered(collected))));
  }

  private static Outcome unordered(Outcome outcome) {
    Outcome.Rows rows = (Outcome.Rows) outcome;
    return new Outcome.Rows(rows.schema(), rows.rows().stream().sorted().toList());
  }

  /** A difference stands only if it shows under default settings, and no stock set-up shares it. */
  Verdict judge(Case example, Trial first) {
    if (first.verdict() != Verdict.DIFFERENCE) {
      return first.verdict();
    }
    Trial second = trial(example, SetUp.DEFAULT);
    if (second.verdict() == Verdict.FAULT) {
      return Verdict.FAULT;
    }
    // When Spark itself ran the query, the task that happens to fail first picks the error.
    boolean sparkRaced =
        second.stock() instanceof Outcome.Failure
            && second.skiff() instanceof Outcome.Failure
            && second.decision().reason().startsWith("data_error");
    boolean allowed =
        second.verdict() != Verdict.DIFFERENCE
            || sparkRaced
            || SetUp.alternativesFor(example.query()).stream()
                .anyMatch(other -> run(sessions.stock(), example, other).equals(second.skiff()));
    return allowed ? Verdict.ALLOWED_DIFFERENCE : Verdict.DIFFERENCE;
  }

  private static Outcome run(SparkSession spark, Case example, SetUp setUp) {
    setUp.apply(spark);
    spark.conf().set("spark.sql.ansi.enabled", example.ansi());
    spark.conf().set("spark.sql.session.timeZone", example.timeZone());
    return Outcome.of(spark, example.query());
  }

  private void load(Table table) {
    if (table.equals(loaded.put(table.name(), table))) {
      return;
    }
    // The same settings for every load, since ANSI mode decides whether a cast is nullable.
    for (SparkSession spark : sessions.both()) {
      SetUp.INTERPRETED.apply(spark);
      spark.conf().set("spark.sql.ansi.enabled", true);
    }
    Function<SparkSession, Dataset<Row>> reader = store(table);
    sessions.both().forEach(spark -> reader.apply(spark).createOrReplaceTempView(table.name()));
  }

  private Function<SparkSession, Dataset<Row>> store(Table table) {
    String sql = table.sql(column -> true);
    Dataset<Row> source = sessions.stock().sql(sql);
    return switch (table.storage()) {
      case VIEW -> spark -> spark.sql(sql);
      case LOCAL_RELATION -> {
        List<Row> rows = source.collectAsList();
        yield spark -> spark.createDataFrame(rows, source.schema());
      }
      case PARQUET_FILE, PARQUET_FILES -> {
        String path = folder.resolve(UUID.randomUUID().toString()).toString();
        source.coalesce(1).write().option("maxRecordsPerFile", table.rowsPerFile()).parquet(path);
        yield spark -> spark.read().schema(source.schema()).parquet(path);
      }
    };
  }
}
