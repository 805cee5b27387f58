package dev.skiff.bench.suite;

import com.google.common.base.Verify;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.skiff.bench.race.Lap;
import dev.skiff.bench.race.Laps;
import dev.skiff.bench.race.Query;
import dev.skiff.bench.race.Race;
import dev.skiff.bench.race.Rival;
import dev.skiff.bench.race.Runner;
import dev.skiff.bench.race.Sessions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.sql.SparkSession;

/**
 * A suite that times early runs. Each contender gets a JVM of its own, since in a shared one each
 * would warm Catalyst and the file readers up for the other.
 */
abstract class FreshJvmSuite implements Suite {
  private static final String STOCK = "stock";
  private static final String SKIFF = "Skiff";

  private final List<String> words = new ArrayList<>();
  private final int warmUps;
  private final int runs;

  /** The name and arguments are the words after bin/bench, from which each JVM makes the suite. */
  FreshJvmSuite(String name, List<String> arguments, int warmUps, int timedRuns) {
    words.add(name);
    words.addAll(arguments);
    this.warmUps = warmUps;
    this.runs = warmUps + timedRuns;
  }

  /** The tables, generated with the given Spark if need be. */
  abstract Tables tables(SparkSession spark);

  abstract List<Query> queries();

  /** Returns what a contender's JVM gets besides this one's options. */
  List<String> jvmOptions() {
    return List.of();
  }

  /** Runs one contender. The arguments are its name, a file for its laps, and the suite's words. */
  public static void main(String[] arguments) throws IOException {
    List<String> words = List.of(arguments).subList(2, arguments.length);
    List<Lap> laps = ((FreshJvmSuite) Bench.suite(words)).runHere(arguments[0]);
    Files.write(Path.of(arguments[1]), SerializationUtils.serialize(new ArrayList<>(laps)));
  }

  /** Makes sure that the tables exist, so that no contender's JVM is warmed by writing them. */
  final Tables prepare() {
    try (Sessions sessions = Sessions.start()) {
      return tables(sessions.stock());
    }
  }

  final List<Race> race(List<Rival> rivals) {
    List<Laps> stock = byQuery(runInFreshJvm(STOCK));
    List<Laps> skiff = byQuery(runInFreshJvm(SKIFF));
    Map<Rival, List<Laps>> others =
        Maps.toMap(rivals, rival -> byQuery(runInFreshJvm(rival.name())));
    List<Race> races = new ArrayList<>();
    for (Query query : queries()) {
      int index = races.size();
      Race race = new Race(query.name(), stock.get(index), skiff.get(index));
      for (Rival rival : rivals) {
        race = race.with(rival.title(), Objects.requireNonNull(others.get(rival)).get(index));
      }
      races.add(race);
    }
    return races;
  }

  /** Runs Skiff's half in this JVM, for a profiler. */
  final void runSkiffHere() {
    List<Laps> laps = byQuery(runHere(SKIFF));
    List<Query> queries = queries();
    for (int i = 0; i < queries.size(); i++) {
      Laps query = laps.get(i);
      System.out.printf(
          "%-28s %8.1f ms, engine %8.1f ms, %s%n",
          queries.get(i).name(), query.millis(), query.engineMillis(), query.routes());
    }
  }

  /** Splits the laps of all queries, each run several times in a row. */
  private List<Laps> byQuery(List<Lap> laps) {
    return Lists.partition(laps, runs).stream().map(query -> new Laps(query, warmUps)).toList();
  }

  private List<Lap> runHere(String contender) {
    try (Sessions sessions = Sessions.start()) {
      SparkSession spark =
          switch (contender) {
            case STOCK -> sessions.stock();
            case SKIFF -> sessions.skiff();
            default -> Rival.valueOf(contender).session(sessions);
          };
      tables(sessions.stock()).register(spark);
      Runner runner = contender.equals(SKIFF) ? Runner.skiff(sessions) : Runner.withoutSkiff(spark);
      for (Query query : queries()) {
        IntStream.range(0, runs).forEach(run -> runner.run(query, run));
      }
      return runner.laps();
    }
  }

  private List<Lap> runInFreshJvm(String contender) {
    System.err.println("Running " + contender + " in a fresh JVM");
    try {
      Path laps = Files.createTempFile("skiff-laps", null);
      laps.toFile().deleteOnExit();
      List<String> command = new ArrayList<>();
      command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
      command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
      command.addAll(jvmOptions());
      command.addAll(List.of(FreshJvmSuite.class.getName(), contender, laps.toString()));
      command.addAll(words);
      ProcessBuilder jvm = new ProcessBuilder(command).inheritIO();
      jvm.environment().put("CLASSPATH", System.getProperty("java.class.path"));
      int status = jvm.start().onExit().join().exitValue();
      Verify.verify(status == 0, "The JVM for %s exited with %s", contender, status);
      return SerializationUtils.deserialize(Files.readAllBytes(laps));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
