package dev.skiff.internal.history;

import dev.skiff.internal.plan.Reason;
import dev.skiff.internal.spark.state.ApplicationScope;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.charset.Charset;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Says, as the JVM ends, where the queries of all its applications ran. */
public final class ExitSummary {
  private static final int REASONS_SHOWN = 5;

  /** A tally holds only numbers and reasons, and so keeps no application alive. */
  private static final Set<Tally> TALLIES = ConcurrentHashMap.newKeySet();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(ExitSummary::print, "skiff-summary"));
  }

  private ExitSummary() {}

  public static void follow(ApplicationScope application) {
    TALLIES.add(Tally.of(application));
  }

  /** A test runner has replaced {@code System.err}, and by now has stopped reading it. */
  private static void print() {
    new PrintStream(new FileOutputStream(FileDescriptor.err), true, Charset.defaultCharset())
        .print(text());
  }

  private static String text() {
    Map<String, Tally.Share> shares = new HashMap<>();
    TALLIES.forEach(
        tally ->
            tally
                .take()
                .shares()
                .forEach((code, share) -> shares.merge(code, share, Tally.Share::plus)));
    // Spark answers these as quickly as Skiff would.
    shares.remove(Reason.Code.NO_JOB.toString());
    long all = shares.values().stream().mapToLong(Tally.Share::queries).sum();
    long local = Optional.ofNullable(shares.remove("local")).map(Tally.Share::queries).orElse(0L);
    return "Skiff: %d of %d queries ran locally.%n".formatted(local, all)
        + shares.values().stream()
            .sorted(Comparator.comparingDouble(Tally.Share::millis).reversed())
            .limit(REASONS_SHOWN)
            .map(
                share ->
                    String.format(
                        Locale.ROOT,
                        "%6.2f s %6d  %s%n",
                        share.millis() / 1000,
                        share.queries(),
                        share.example().replaceAll("\\p{Cntrl}", " ")))
            .collect(Collectors.joining());
  }
}
