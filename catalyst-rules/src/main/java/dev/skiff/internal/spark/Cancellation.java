package dev.skiff.internal.spark;

import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.spark.SparkContext$;
import org.apache.spark.errors.SparkCoreErrors;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.unsafe.Platform;

/** Lets a caller stop local queries, which Spark's scheduler does not know of, as it stops jobs. */
public final class Cancellation {
  private static final Set<Cancellation> RUNNING = ConcurrentHashMap.newKeySet();

  /** Spark's error names a job, and a local query has none. */
  private static final int NO_JOB = -1;

  private final Properties properties;
  private final Runnable stop;
  private volatile boolean requested;

  private Cancellation(Properties properties, Runnable stop) {
    this.properties = properties;
    this.stop = stop;
  }

  /**
   * Runs a query. If it is cancelled, {@code stop} must make it fail, and the failure becomes
   * Spark's undeclared {@code SPARK_JOB_CANCELLED}, which never falls back.
   */
  public static <T> T during(SparkSession session, Runnable stop, Supplier<T> query) {
    Cancellation self = new Cancellation(session.sparkContext().getLocalProperties(), stop);
    RUNNING.add(self);
    try {
      return query.get();
    } catch (RuntimeException e) {
      if (self.requested) {
        Platform.throwException(SparkCoreErrors.sparkJobCancelled(NO_JOB, "on request", null));
      }
      throw e;
    } finally {
      RUNNING.remove(self);
    }
  }

  public static void cancelAll() {
    cancel(properties -> true);
  }

  public static void cancelGroup(String group) {
    cancel(
        properties ->
            group.equals(properties.getProperty(SparkContext$.MODULE$.SPARK_JOB_GROUP_ID())));
  }

  public static void cancelTag(String tag) {
    cancel(
        properties ->
            List.of(
                    properties
                        .getProperty(SparkContext$.MODULE$.SPARK_JOB_TAGS(), "")
                        .split(",", -1))
                .contains(tag));
  }

  private static void cancel(Predicate<Properties> chosen) {
    for (Cancellation query : RUNNING) {
      if (chosen.test(query.properties)) {
        query.requested = true;
        query.stop.run();
      }
    }
  }
}
