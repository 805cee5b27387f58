package dev.skiff.internal.history;

import dev.skiff.internal.planning.QuickPlanning;
import dev.skiff.internal.spark.state.ApplicationScope;
import java.util.HashMap;
import java.util.Map;

/**
 * Adds up the queries of an application's sessions, whose histories keep only the most recent ones.
 */
public final class Tally {
  /** Some queries, with the reason and the time of the slowest. */
  public record Share(long queries, double millis, String example, double slowest) {
    Share plus(Share other) {
      return new Share(
          queries + other.queries,
          millis + other.millis,
          other.slowest > slowest ? other.example : example,
          Math.max(slowest, other.slowest));
    }
  }

  /**
   * @param shares by the code of the reason, and under {@code local} those that had none
   * @param jobMillis how long Spark had a job running
   * @param verified the queries that agreed with Spark's
   * @param open those that differed where Spark leaves the answer open
   * @param ungated how many of Spark's rules quick planning never skips, since they have changed
   */
  public record Counts(
      Map<String, Share> shares, long jobMillis, long verified, long open, int ungated) {}

  private final Map<String, Share> shares = new HashMap<>();
  private long jobMillis;
  private long verified;
  private long open;
  private int jobsAwaited;

  private Tally() {}

  public static Tally of(ApplicationScope application) {
    return application.part(Tally.class, Tally::new);
  }

  synchronized void count(Entry entry, String reason) {
    shares.merge(code(entry), new Share(1, 0, reason, 0), Share::plus);
  }

  synchronized void addMillis(Entry entry, String reason, double millis) {
    shares.merge(code(entry), new Share(0, millis, reason, entry.totalMillis()), Share::plus);
  }

  private static String code(Entry entry) {
    return entry.reason == null ? "local" : entry.reason.code().toString();
  }

  synchronized void addJobMillis(long millis) {
    jobMillis += millis;
  }

  public synchronized void countVerified(boolean agreed) {
    verified += agreed ? 1 : 0;
    open += agreed ? 0 : 1;
  }

  /** Whether Spark has started a job since the last call, whose time its listeners may yet add. */
  public synchronized boolean awaits(int jobsStarted) {
    boolean more = jobsStarted > jobsAwaited;
    jobsAwaited = jobsStarted;
    return more;
  }

  /** Returns the counts since the last call. */
  public synchronized Counts take() {
    Counts counts =
        new Counts(
            Map.copyOf(shares), jobMillis, verified, open, QuickPlanning.ungatedRules().size());
    shares.clear();
    jobMillis = 0;
    verified = 0;
    open = 0;
    return counts;
  }
}
