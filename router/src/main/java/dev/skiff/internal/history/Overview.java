package dev.skiff.internal.history;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import dev.skiff.internal.spark.state.ApplicationScope;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the Skiff tab keeps of all of an application's queries, in bounded space. */
final class Overview {
  static final int PERIODS = 60;
  private static final int SLOWEST = 20;

  /** An entry, with its reason redacted, and its session's pattern for secrets. */
  record Seen(Entry entry, String reason, @Nullable String secret) {}

  /** The queries by route in each period from the application's start. */
  record Timeline(long start, long periodMillis, List<Multiset<Entry.Route>> periods) {}

  private final long start;
  private final List<Multiset<Entry.Route>> periods = new ArrayList<>();
  private final List<Seen> slowest = new ArrayList<>();
  private long periodMillis = 1000;
  private double leastMillis;
  volatile long budgetBytes;

  private Overview(long start) {
    this.start = start;
  }

  static Overview of(ApplicationScope application) {
    return application.part(Overview.class, () -> new Overview(application.context().startTime()));
  }

  synchronized void count(Entry entry) {
    long age = Math.max(0, entry.started.toEpochMilli() - start);
    for (; age / periodMillis >= PERIODS; periodMillis *= 2) {
      for (int i = 0; i + 1 < periods.size(); i++) {
        periods.get(i).addAll(periods.remove(i + 1));
      }
    }
    while (periods.size() <= age / periodMillis) {
      periods.add(EnumMultiset.create(Entry.Route.class));
    }
    periods.get((int) (age / periodMillis)).add(entry.route);
  }

  /** Call whenever an entry's time has grown. */
  synchronized void rank(Seen seen) {
    if (seen.entry().totalMillis() > leastMillis && !slowest.contains(seen)) {
      slowest.add(seen);
      if (slowest.size() > SLOWEST) {
        Seen least =
            Collections.min(
                slowest, Comparator.comparingDouble(each -> each.entry().totalMillis()));
        slowest.remove(least);
        leastMillis = least.entry().totalMillis();
      }
    }
  }

  synchronized List<Seen> slowest() {
    return slowest.stream()
        .sorted(Comparator.comparingDouble(each -> -each.entry().totalMillis()))
        .toList();
  }

  synchronized Timeline timeline() {
    return new Timeline(
        start,
        periodMillis,
        periods.stream()
            .<Multiset<Entry.Route>>map(each -> EnumMultiset.create(each, Entry.Route.class))
            .toList());
  }
}
