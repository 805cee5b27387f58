package dev.skiff.bench.soak;

import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import dev.skiff.bench.race.Command;
import dev.skiff.bench.race.UsageException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs trials by name, or all of them. */
public final class Soak {
  /** The summary says what the size counts, with a {@code %d} for it. */
  private record Entry(String name, int size, String summary, Trial trial) {
    String describe() {
      return "%-10s%s".formatted(name, summary.formatted(size));
    }
  }

  private static final List<Entry> TRIALS =
      List.of(
          new Entry(
              "estimates",
              2,
              "small inputs with huge work, each timed %d times",
              WrongEstimates::run),
          new Entry(
              "plans",
              100,
              "wide, long and deep plans, at %d%% of the stated sizes",
              LargePlans::run),
          new Entry(
              "threads",
              4000,
              "%d queries from 16 threads while files and caches change",
              ThreadsTrial::run),
          new Entry(
              "cancel", 1000, "every way to cancel stops a query within %d ms", CancelTrial::run),
          new Entry(
              "faults",
              2,
              "a failure on each of the first %d passes of every point",
              FaultsTrial::run),
          new Entry(
              "sessions", 50, "%d applications start and stop in one JVM", LeakTrials::sessions),
          new Entry(
              "queries",
              100_000,
              "%d queries, with failures and abandoned iterators",
              LeakTrials::queries));

  private static final int PROBLEMS_SHOWN = 20;

  private Soak() {}

  public static void main(String[] arguments) {
    Command.exitAfter(
        () -> {
          List<Entry> chosen = Stream.of(arguments).map(Soak::entry).toList();
          boolean passed = true;
          for (Entry entry : chosen.isEmpty() ? TRIALS : chosen) {
            passed &= run(entry);
          }
          return passed;
        });
  }

  private static Entry entry(String argument) {
    String[] parts = argument.split("=", 2);
    Entry usual =
        TRIALS.stream()
            .filter(entry -> entry.name().equals(parts[0]))
            .findFirst()
            .orElseThrow(() -> new UsageException(usage()));
    int size =
        parts.length == 1 ? usual.size() : Command.integer(parts[1], "a size", 1, 100_000_000);
    return new Entry(usual.name(), size, usual.summary(), usual.trial());
  }

  private static String usage() {
    return TRIALS.stream()
        .map(entry -> "  " + entry.describe())
        .collect(
            Collectors.joining(
                "\n",
                "Usage: bin/soak [TRIAL[=SIZE]...], where TRIAL is one of\n",
                "\nSIZE replaces the trial's size. Without arguments, every trial runs."));
  }

  private static boolean run(Entry entry) {
    System.out.println(entry.describe());
    Stopwatch watch = Stopwatch.createStarted();
    List<String> problems;
    try {
      problems = entry.trial().run(entry.size());
    } catch (Exception e) {
      problems = List.of(Throwables.getStackTraceAsString(e));
    }
    problems.stream()
        .limit(PROBLEMS_SHOWN)
        .forEach(problem -> System.out.println("  ! " + problem));
    System.out.printf(
        "%s %s in %d s%n%n",
        entry.name(),
        problems.isEmpty() ? "passed" : "FAILED with " + problems.size() + " problems",
        watch.elapsed(TimeUnit.SECONDS));
    return problems.isEmpty();
  }
}
