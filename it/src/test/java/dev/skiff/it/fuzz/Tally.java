package dev.skiff.it.fuzz;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.collect.TreeMultiset;
import dev.skiff.it.fuzz.Trial.Verdict;
import java.util.Locale;

/** Counts what a run's queries came to, which also shows how much they put to the test. */
final class Tally {
  private final Multiset<String> verdicts = TreeMultiset.create();
  private final Multiset<String> outcomes = TreeMultiset.create();
  private final Multiset<String> routes = TreeMultiset.create();
  private int failures;
  private int answered;
  private int answeredWithoutSpark;

  void add(Trial trial, Verdict verdict) {
    verdicts.add(verdict.name().toLowerCase(Locale.ROOT).replace('_', ' '));
    routes.add(trial.decision().label());
    if (verdict == Verdict.DIFFERENCE || verdict == Verdict.FAULT) {
      failures++;
    }
    if (trial.stock() instanceof Outcome.Rows rows) {
      outcomes.add(rows.rows().isEmpty() ? "no rows" : "rows");
      answered++;
      String route = trial.decision().label();
      answeredWithoutSpark += route.equals("local") || route.endsWith("no_job") ? 1 : 0;
    } else {
      outcomes.add(trial.stock().isRejectedByAnalyzer() ? "rejected by the analyzer" : "error");
    }
  }

  int failures() {
    return failures;
  }

  /** Of the queries that stock Spark answered, the share that needed no job with Skiff. */
  double shareWithoutJob() {
    return (double) answeredWithoutSpark / answered;
  }

  @Override
  public String toString() {
    return "verdicts: %s\nstock gave: %s\nroutes: %s"
        .formatted(counts(verdicts), counts(outcomes), counts(routes));
  }

  private static String counts(Multiset<String> counts) {
    return Multisets.copyHighestCountFirst(counts).entrySet().stream()
        .map(entry -> entry.getCount() + " " + entry.getElement())
        .collect(joining(", "));
  }
}
