package dev.skiff.bench.soak;

import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkContext;

/** The parts of Spark's scheduler that Scala code outside Spark may not name. */
public final class Scheduler {
  private Scheduler() {}

  /** Returns once every listener has seen every event posted so far. */
  public static void drainListeners(SparkContext context) throws TimeoutException {
    context.listenerBus().waitUntilEmpty(60_000);
  }

  /** The number of jobs that any thread has submitted. */
  public static int jobsSubmitted(SparkContext context) {
    return context.dagScheduler().numTotalJobs();
  }
}
