package dev.skiff.internal.history;

import dev.skiff.internal.plan.Reason;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One execution of a query. */
public final class Entry {
  enum Route {
    LOCAL,
    SPARK,
    FALLBACK;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  final Query query;
  final Route route;
  final @Nullable Reason reason;
  final Instant started;

  /** Absent until the query has ended, and for good if no action was run on it. */
  volatile @Nullable Double millis;

  Entry(Query query, Route route, @Nullable Reason reason, Instant started) {
    this.query = query;
    this.route = route;
    this.reason = reason;
    this.started = started;
  }

  public Entry fellBack(Reason why) {
    return new Entry(query, Route.FALLBACK, why, started);
  }

  public void took(long nanos) {
    millis = nanos / 1e6;
  }
}
