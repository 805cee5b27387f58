package dev.skiff.internal.spark.hook;

import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.reach.Fields;
import dev.skiff.internal.spark.reach.Reach;
import dev.skiff.internal.spark.state.SessionScope;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SessionState;
import scala.Some;

/**
 * Gives a session with the settings of the moment at which a query was routed. Spark would have
 * made its plan then, and Skiff makes it only when it is needed.
 */
public final class PlanningSession implements Supplier<SparkSession> {
  private final SparkSession session;
  private final Map<String, String> settings;

  public PlanningSession(SparkSession session) {
    this.session = session;
    Map<String, String> current = Sessions.conf(session).settings();
    synchronized (current) {
      settings = new HashMap<>(current);
    }
  }

  /** Spark plans a cache in a clone of the user's session, and builds it there. */
  public static void adoptForCache(SparkSession session) {
    if (Reach.PARENT_SESSION.isOpen(Sessions.conf(session))
        && Fields.read(session, "parentSessionState") instanceof Some<?> parent) {
      SessionScope.share(session, ((SessionState) parent.get()).planner().session());
    }
  }

  @Override
  public SparkSession get() {
    if (Sessions.conf(session).settings().equals(settings)) {
      return session;
    }
    SparkSession copy = Sessions.classic(session).cloneSession();
    SessionScope.share(copy, session);
    Sessions.conf(copy).clear();
    Sessions.conf(copy).settings().putAll(settings);
    return copy;
  }
}
