package dev.skiff.bench.race;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints a table of races, a line as each one ends, and then their geometric means. */
public final class Report {
  private static final String MEAN = "geometric mean";

  private record Column(
      String title, Function<Race, String> cell, Function<List<Race>, String> summary) {}

  private final List<Column> columns = new ArrayList<>();
  private final List<Race> races = new ArrayList<>();
  private final int nameWidth;
  private @Nullable Table table;

  /** A table of each contender's time and of Skiff's speed-up, wide enough for the names. */
  public Report(List<String> names) {
    nameWidth = names.stream().mapToInt(String::length).reduce(MEAN.length(), Math::max);
    millis("stock ms", race -> race.stock().millis());
    millis("Skiff ms", race -> race.skiff().millis());
    ratio("speed-up", Race::speedUp);
  }

  public Report column(String title, Function<Race, String> cell) {
    columns.add(new Column(title, cell, all -> ""));
    return this;
  }

  public Report millis(String title, ToDoubleFunction<Race> value) {
    columns.add(figure(title, value, Table::number));
    return this;
  }

  public Report ratio(String title, ToDoubleFunction<Race> value) {
    columns.add(figure(title, value, Table::ratio));
    return this;
  }

  /** Adds the engine's own time, and the jobs that Skiff started in all its runs. */
  public Report withEngineColumns() {
    return millis("engine ms", race -> race.skiff().engineMillis())
        .column("jobs", race -> String.valueOf(race.skiff().jobs()));
  }

  /** Adds the share of the engine's work that only one thread could do. */
  public Report withSerialShare() {
    return column("serial", race -> Table.percent(race.skiff().median(Lap::serialShare)));
  }

  /** All races have the contenders of the first. */
  public void add(Race race) {
    if (races.isEmpty()) {
      columns.addAll(1, race.others().keySet().stream().map(Report::timeOf).toList());
      column("answers", each -> Table.verdict(each.answersAgree()));
      column("route", each -> each.skiff().routes());
      table = new Table(nameWidth, cells("query", Column::title));
    }
    races.add(race);
    Objects.requireNonNull(table).row(cells(race.name(), column -> column.cell().apply(race)));
  }

  /** Prints the summary, and returns whether all answers agreed. */
  public boolean finish() {
    Objects.requireNonNull(table).row(cells(MEAN, column -> column.summary().apply(races)));
    long jobFree = races.stream().filter(race -> race.skiff().jobs() == 0).count();
    long agreed = races.stream().filter(Race::answersAgree).count();
    System.out.printf(
        Locale.ROOT,
        "%nSpeed-up, geometric mean: %.2fx%nStarted no Spark job: %d of %d%n"
            + "Same answers as stock Spark: %d of %d%n",
        geometricMean(races, Race::speedUp),
        jobFree,
        races.size(),
        agreed,
        races.size());
    return agreed == races.size();
  }

  private List<String> cells(String name, Function<Column, String> cell) {
    return Stream.concat(Stream.of(name), columns.stream().map(cell)).toList();
  }

  private static Column timeOf(String other) {
    return figure(
        other + " ms",
        race -> Objects.requireNonNull(race.others().get(other)).millis(),
        Table::number);
  }

  private static Column figure(
      String title, ToDoubleFunction<Race> value, DoubleFunction<String> format) {
    return new Column(
        title,
        race -> format.apply(value.applyAsDouble(race)),
        all -> format.apply(geometricMean(all, value)));
  }

  private static double geometricMean(List<Race> races, ToDoubleFunction<Race> value) {
    return Math.exp(races.stream().mapToDouble(value).map(Math::log).average().orElseThrow());
  }
}
