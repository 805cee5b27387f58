package dev.skiff.internal.spark.state;

import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;

/**
 * Owns all that Skiff keeps for one session. It goes when the session is collected or its
 * application ends, so no part may refer to the session.
 */
public final class SessionScope {
  private final Parts parts = new Parts();

  private volatile boolean started;

  SessionScope() {}

  public static SessionScope of(SparkSession session) {
    return ApplicationScope.of(session).session(session);
  }

  /** Has a clone that only plans for another session use that one's scope, such as its history. */
  public static void share(SparkSession clone, SparkSession original) {
    ApplicationScope.of(clone).share(clone, original);
  }

  /** Notes that Spark is building the state of this session, which has the extension. */
  public void start() {
    started = true;
  }

  /** Until then the session's settings must not be asked for, since that would build its state. */
  public boolean isStarted() {
    return started;
  }

  /** Returns the session's one object of a class, which the first call makes. */
  public <T> T part(Class<T> type, Supplier<T> create) {
    return parts.get(type, create);
  }
}
