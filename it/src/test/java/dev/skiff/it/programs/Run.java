package dev.skiff.it.programs;

import static dev.skiff.it.programs.Known.Fact.FLOW;

import dev.skiff.internal.spark.Scala;
import dev.skiff.it.fuzz.Errors;
import dev.skiff.it.programs.Events.Event;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.SparkSession;

/** One run of a program in one session, which it leaves as it found it. */
final class Run {
  static final String ADAPTIVE = "spark.sql.adaptive.enabled";

  private final SparkSession spark;
  private final Events events;
  private final Path table;
  private final Path folder;
  private final int number;
  private final Trace trace = new Trace();
  private final Map<String, Object> variables = new HashMap<>();
  private final Map<Frame, List<String>> firstRows = new HashMap<>();
  private final List<Runnable> cleanUps = new ArrayList<>();
  private int line;
  private boolean anyFailed;

  /** No two runs may have the same number. */
  Run(SparkSession spark, Events events, Path table, int number) {
    this.spark = spark;
    this.events = events;
    this.table = table;
    this.folder = table.resolveSibling("run-" + number);
    this.number = number;
  }

  Trace of(Program program) {
    SparkSession.setActiveSession(spark);
    try {
      Files.createDirectories(folder);
      spark.sparkContext().setCheckpointDir(folder.toString());
      events.take();
      program.steps().forEach(this::step);
      return trace;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      spark.catalog().clearCache();
      Scala.map(spark.sparkContext().getPersistentRDDs())
          .values()
          .forEach(rdd -> rdd.unpersist(false));
      cleanUps.forEach(Runnable::run);
      FileUtils.deleteQuietly(folder.toFile());
    }
  }

  private void step(Step step) {
    line++;
    try {
      step.body().accept(this);
      see(Trace.OUTCOME, Trace.SUCCESS);
    } catch (Exception | AssertionError e) {
      anyFailed = true;
      trace.add(new Trace.Point(line, Trace.OUTCOME), Errors.classOf(e), Errors.describe(e));
    }
    List<Event> heard = events.take();
    see("listener's events", heard.stream().map(Event::text).toList());
    List<UserCode.Call> calls = UserCode.takeCalls(number);
    // A query that fails may call the user's code again, and its tasks may outlive it.
    if (step.known().has(FLOW) && !anyFailed) {
      see("metrics", heard.stream().map(Event::metrics).toList());
      see(
          "calls",
          calls.stream()
              .map(
                  call ->
                      "%s(%s) in %d"
                          .formatted(call.code().name(), call.argument(), call.partition()))
              .sorted()
              .toList());
    }
  }

  void see(String aspect, Object value) {
    trace.add(new Trace.Point(line, aspect), value.toString());
  }

  void compareWithFirstAction(Frame frame, List<String> rows) {
    List<String> sorted = rows.stream().sorted().toList();
    List<String> first = firstRows.computeIfAbsent(frame, absent -> sorted);
    trace.add(
        new Trace.Point(line, Trace.AGREEMENT),
        first.equals(sorted) ? Trace.AGREES : "other rows",
        "first %s, now %s".formatted(first, sorted));
  }

  SparkSession spark() {
    return spark;
  }

  /** The Parquet table that never changes. */
  Path table() {
    return table;
  }

  Path path(String name) {
    return folder.resolve(name);
  }

  UserCode userCode(String name) {
    return new UserCode(name, number);
  }

  void set(String key, Object value) {
    spark.conf().set(key, value.toString());
    afterwards(() -> spark.conf().unset(key));
  }

  boolean isAdaptive() {
    return Boolean.parseBoolean(spark.conf().get(ADAPTIVE));
  }

  void afterwards(Runnable cleanUp) {
    cleanUps.add(cleanUp);
  }

  void put(String name, Object value) {
    variables.put(name, value);
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  <T> T get(String name) {
    return (T) Objects.requireNonNull(variables.get(name), "the step that defines it failed");
  }
}
