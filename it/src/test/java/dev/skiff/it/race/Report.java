package dev.skiff.it.race;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;

/** Prints a table of races, a line as each one ends. */
public final class Report {
  private record Column(String title, Function<Race, String> cell) {}

  private final List<Column> columns = new ArrayList<>();
  private final List<Race> races = new ArrayList<>();
  private final int nameWidth;

  /** A table of both times and their ratio, wide enough for the names. */
  public Report(List<String> names) {
    nameWidth = names.stream().mapToInt(String::length).reduce("query".length(), Math::max);
    millis("stock ms", race -> race.stock().millis());
    millis("Skiff ms", race -> race.skiff().millis());
    ratio("speed-up", Race::speedUp);
  }

  public Report column(String title, Function<Race, String> cell) {
    columns.add(new Column(title, cell));
    return this;
  }

  public Report millis(String title, ToDoubleFunction<Race> value) {
    return column(title, race -> format("%.1f", value.applyAsDouble(race)));
  }

  public Report ratio(String title, ToDoubleFunction<Race> value) {
    return column(title, race -> format("%.2fx", value.applyAsDouble(race)));
  }

  /** Adds the engine's own time, and the jobs that Skiff started in all its runs. */
  public Report withEngineColumns() {
    return millis("engine ms", race -> race.skiff().engineMillis())
        .column("jobs", race -> String.valueOf(race.skiff().jobs()));
  }

  public void add(Race race) {
    if (races.isEmpty()) {
      printLine("query", Column::title, "answers", "route");
    }
    races.add(race);
    String answers = race.answersAgree() ? "agree" : "DIFFER";
    printLine(race.name(), column -> column.cell().apply(race), answers, race.skiff().routes());
  }

  public void printGeometricMean(String title, ToDoubleFunction<Race> ratio) {
    double logs = races.stream().mapToDouble(ratio).map(Math::log).average().orElseThrow();
    System.out.println(format("%s, geometric mean: %.2fx", title, Math.exp(logs)));
  }

  /** Prints the summary, and returns whether all answers agreed. */
  public boolean finish() {
    System.out.println();
    printGeometricMean("Speed-up", Race::speedUp);
    long jobFree = races.stream().filter(race -> race.skiff().jobs() == 0).count();
    System.out.println(format("Started no Spark job: %d of %d", jobFree, races.size()));
    long agreed = races.stream().filter(Race::answersAgree).count();
    System.out.println(format("Same answers as stock Spark: %d of %d", agreed, races.size()));
    return agreed == races.size();
  }

  private void printLine(String name, Function<Column, String> cell, String answers, String route) {
    StringBuilder line = new StringBuilder(format("%-" + nameWidth + "s", name));
    for (Column column : columns) {
      int width = Math.max(column.title().length(), 6);
      line.append(format("  %" + width + "s", cell.apply(column)));
    }
    System.out.println(line.append(format("  %-7s  %s", answers, route)));
  }

  private static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
