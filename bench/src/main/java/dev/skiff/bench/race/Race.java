package dev.skiff.bench.race;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.SparkSession;

/**
 * How stock Spark and Skiff did on one query.
 *
 * @param others how other contenders did, by title
 */
public record Race(String name, Laps stock, Laps skiff, Map<String, Laps> others) {
  /** The title of the one contender that is not a Spark. */
  public static final String DUCKDB = "DuckDB";

  public Race(String name, Laps stock, Laps skiff) {
    this(name, stock, skiff, Map.of());
  }

  /** Alternates between the sessions, and between which of them goes first. */
  public static Race interleaved(Sessions sessions, Query query, int warmUps, int timedRuns) {
    return interleaved(sessions, Map.of(), query, warmUps, timedRuns);
  }

  /** The same, with more sessions that take their turns too. */
  public static Race interleaved(
      Sessions sessions, Map<Rival, SparkSession> rivals, Query query, int warmUps, int timedRuns) {
    Runner stock = Runner.stock(sessions);
    Runner skiff = Runner.skiff(sessions);
    Map<Rival, Runner> others = new EnumMap<>(Rival.class);
    rivals.forEach((rival, spark) -> others.put(rival, Runner.withoutSkiff(spark)));
    List<Runner> turns = new ArrayList<>(List.of(stock, skiff));
    turns.addAll(others.values());
    for (int run = 0; run < warmUps + timedRuns; run++) {
      for (Runner runner : run % 2 == 0 ? turns : Lists.reverse(turns)) {
        runner.run(query, run);
      }
    }
    Race race =
        new Race(query.name(), new Laps(stock.laps(), warmUps), new Laps(skiff.laps(), warmUps));
    for (var other : others.entrySet()) {
      race = race.with(other.getKey().title(), new Laps(other.getValue().laps(), warmUps));
    }
    return race;
  }

  /** Adds a contender, whose runs had the literals of stock Spark's first runs. */
  public Race with(String title, Laps laps) {
    return new Race(
        name,
        stock,
        skiff,
        ImmutableMap.<String, Laps>builder().putAll(others).put(title, laps).buildOrThrow());
  }

  public double speedUp() {
    return stock.millis() / skiff.millis();
  }

  public boolean answersAgree() {
    return stock.agreeWith(skiff, Answer::matches)
        && others.keySet().stream().allMatch(this::agrees);
  }

  private boolean agrees(String other) {
    return Objects.requireNonNull(others.get(other))
        .agreeWith(stock, other.equals(DUCKDB) ? Answer::matchesOtherEngine : Answer::matches);
  }
}
