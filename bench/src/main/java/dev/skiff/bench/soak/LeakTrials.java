package dev.skiff.bench.soak;

import com.google.common.collect.Iterables;
import dev.skiff.Skiff;
import dev.skiff.bench.race.Decision;
import dev.skiff.bench.race.Sessions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;

/**
 * Repeats work, and compares what the JVM holds at the end with what it held after a fifth of it.
 */
final class LeakTrials {
  private static final int SAMPLES = 5;

  /** Spark's pools keep an idle thread for a minute, and with it the session that started it. */
  private static final Duration IDLE_THREADS_END = Duration.ofSeconds(65);

  private static final Map<String, Object> SETTINGS =
      Map.of(
          "spark.skiff.think.enabled",
          true,
          "spark.skiff.strict",
          true,
          "spark.sql.shuffle.partitions",
          2);

  private LeakTrials() {}

  static List<String> queries(int count) throws Exception {

    try (Sessions sessions = Sessions.start(SETTINGS)) {
      SparkSession skiff = sessions.skiff();
      Workload workload = new Workload(skiff, sessions.stock());
      List<Footprint> footprints = new ArrayList<>();
      for (int done = 1; done <= count; done++) {
        workload.run(done - 1);
        if (done % Workload.CYCLE == 0) {
          // Spark's status store never forgets a query whose end its full queue has dropped.
          Scheduler.drainListeners(skiff.sparkContext());
        }
        if (isSampled(done, count)) {
          Skiff.clearCache(skiff);
          footprints.add(sample(done));
        }
      }
      List<String> problems = new ArrayList<>(growth(footprints));
      List<Decision> latest = Decision.history(skiff);
      if (latest.stream().filter(entry -> entry.route().equals("local")).count()
          < 0.9 * latest.size()) {
        problems.add("over a tenth of the latest queries did not run locally");
      }
      return problems;
    }
  }

  /** Each application is stopped with columns in the cache and background work in its queue. */
  static List<String> sessions(int count) throws InterruptedException {
    Map<String, Object> settings = new HashMap<>(SETTINGS);
    // With isolation, Spark 4.1's IsolatedSessionState keeps every application that has run a job.
    settings.put("spark.sql.artifact.isolation.enabled", false);
    List<Footprint> footprints = new ArrayList<>();
    for (int done = 1; done <= count; done++) {
      try (Sessions sessions = Sessions.start(settings)) {
        Workload workload = new Workload(sessions.skiff(), sessions.stock());
        IntStream.range(0, Workload.RARE_KINDS + 3).forEach(workload::run);
      }
      if (done == Math.max(1, count / SAMPLES) || done == count) {
        Thread.sleep(IDLE_THREADS_END.toMillis());
        footprints.add(sample(done));
      }
    }
    return growth(footprints);
  }

  private static boolean isSampled(long done, int count) {
    return done * SAMPLES / count > (done - 1) * SAMPLES / count;
  }

  private static Footprint sample(int done) throws InterruptedException {
    Footprint footprint = Footprint.measure();
    System.out.printf("  after %6d: %s%n", done, footprint);
    return footprint;
  }

  private static List<String> growth(List<Footprint> footprints) {
    return Iterables.getLast(footprints).growthSince(footprints.get(0));
  }
}
