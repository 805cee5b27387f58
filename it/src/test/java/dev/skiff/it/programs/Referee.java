package dev.skiff.it.programs;

import dev.skiff.bench.race.Sessions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Runs programs on stock Spark and on Skiff in strict mode, and judges their differences. */
final class Referee {
  private static final int REPEATS = 6;

  private final Sessions sessions;
  private final Events stockEvents;
  private final Events skiffEvents;
  private final Path table;
  private int runs;

  Referee(Sessions sessions, Path folder) {
    this.sessions = sessions;
    stockEvents = Events.of(sessions.stock());
    skiffEvents = Events.of(sessions.skiff());
    table = folder.resolve("table");
    sessions.skiff().conf().set("spark.skiff.strict", true);
    Sources.writeTable(sessions.stock(), table);
  }

  /** The differences between one run on each side. */
  List<Difference> compare(Program program) {
    return Difference.between(onStock(program), onSkiff(program));
  }

  /**
   * The first difference that stands. Spark's stages race each other, also under Skiff, so stock
   * must repeat itself each time, and Skiff must depart from it in most runs.
   */
  Optional<Difference> confirm(Program program, List<Difference> suspects) {
    List<Difference> left = new ArrayList<>(suspects);
    for (int i = 0; i < REPEATS && !left.isEmpty(); i++) {
      Trace again = onStock(program);
      left.removeIf(suspect -> !suspect.isAsStockIn(again));
    }
    List<Trace> others =
        left.isEmpty() ? List.of() : List.of(onSkiff(program), onSkiff(program), onSkiff(program));
    return left.stream()
        .filter(suspect -> others.stream().filter(suspect::isAsStockIn).count() <= 1)
        .findFirst();
  }

  private Trace onStock(Program program) {
    return new Run(sessions.stock(), stockEvents, table, runs++).of(program);
  }

  private Trace onSkiff(Program program) {
    return new Run(sessions.skiff(), skiffEvents, table, runs++).of(program);
  }
}
