package dev.skiff.internal.spark.state;

import com.google.common.annotations.VisibleForTesting;
import com.google.common.collect.MapMaker;
import dev.skiff.internal.spark.Scala;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Owns all that Skiff keeps for one {@code SparkContext}, so that nothing of one application
 * reaches the next in the same JVM. Parts that are {@link AutoCloseable} are closed when the
 * context stops.
 */
public final class ApplicationScope {
  /** A JVM has one running context at a time. */
  private static volatile @Nullable ApplicationScope current;

  private final SparkContext context;
  private final Parts parts = new Parts();
  private final Map<SparkSession, SessionScope> sessions = new MapMaker().weakKeys().makeMap();

  private ApplicationScope(SparkContext context) {
    this.context = context;
  }

  public static ApplicationScope of(SparkSession session) {
    return of(session.sparkContext());
  }

  /** A context that has stopped gets a scope that is closed already. */
  public static ApplicationScope of(SparkContext context) {
    ApplicationScope scope = current;
    return scope != null && scope.context == context ? scope : open(context);
  }

  /** Returns the scope of the running context, for code that Spark gives no session. */
  public static Optional<ApplicationScope> active() {
    return Scala.optional(SparkContext$.MODULE$.getActive()).map(ApplicationScope::of);
  }

  private static synchronized ApplicationScope open(SparkContext context) {
    ApplicationScope last = current;
    if (last != null && last.context == context) {
      return last;
    }
    ApplicationScope scope = new ApplicationScope(context);
    if (!scope.closesWithContext()) {
      scope.parts.close();
      return scope;
    }
    // A listener bus that is full drops events, the last one included.
    if (last != null) {
      last.parts.close();
    }
    current = scope;
    return scope;
  }

  private boolean closesWithContext() {
    try {
      context.addSparkListener(
          new SparkListener() {
            @Override
            public void onApplicationEnd(SparkListenerApplicationEnd event) {
              close();
            }
          });
    } catch (IllegalStateException stopped) {
      return false;
    }
    return !context.isStopped();
  }

  private void close() {
    parts.close();
    synchronized (ApplicationScope.class) {
      current = current == this ? null : current;
    }
  }

  public SparkContext context() {
    return context;
  }

  /** Returns the application's one object of a class, which the first call makes. */
  public <T> T part(Class<T> type, Supplier<T> create) {
    return parts.get(type, create);
  }

  @VisibleForTesting
  public <T> void replace(Class<T> type, T part) {
    parts.replace(type, part);
  }

  void share(SparkSession clone, SparkSession original) {
    sessions.put(clone, session(original));
  }

  SessionScope session(SparkSession session) {
    return sessions.computeIfAbsent(session, absent -> new SessionScope());
  }
}
