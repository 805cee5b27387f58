package dev.skiff.internal.statistics;

import com.google.common.base.Suppliers;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.skiff.internal.spark.source.FileListing;
import dev.skiff.internal.spark.state.ApplicationScope;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;

/** The statistics of an application's sources, least recently used out first. */
public final class StatisticsStore {

  private static final int MOST_COLUMNS = 2048;

  /** One query asks several times, and need look at the files only once. */
  private static final Duration RECHECK = Duration.ofMillis(25);

  private record Entry(SourceStatistics statistics, long listing, Supplier<Boolean> unchanged) {}

  private final Cache<SourceName, Entry> entries =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(MOST_COLUMNS)
          .<SourceName, Entry>weigher((name, entry) -> 1 + entry.statistics().columns().size())
          .build();

  private StatisticsStore() {}

  public static StatisticsStore of(ApplicationScope application) {
    return application.part(StatisticsStore.class, StatisticsStore::new);
  }

  /** Whether the running application has any statistics. */
  public static boolean hasAny() {
    return ApplicationScope.active().filter(application -> !of(application).isEmpty()).isPresent();
  }

  private boolean isEmpty() {
    return entries.size() == 0;
  }

  /**
   * Keeps a source's statistics.
   *
   * @param listing the {@link FileListing#signature} of the files that were read
   * @param unchanged whether those files are still as they were
   */
  public void put(
      SourceName name, SourceStatistics statistics, long listing, BooleanSupplier unchanged) {
    entries.put(
        name,
        new Entry(
            statistics,
            listing,
            Suppliers.memoizeWithExpiration(
                unchanged::getAsBoolean, RECHECK.toNanos(), TimeUnit.NANOSECONDS)));
  }

  /** Returns the statistics of the files that a relation lists, unless those have changed. */
  public Optional<SourceStatistics> get(HadoopFsRelation relation) {
    if (isEmpty() || !FileListing.isInMemory(relation)) {
      return Optional.empty();
    }
    return get(SourceName.of(relation), () -> FileListing.signature(relation));
  }

  /** The same by name, and by a {@link FileListing#signature} that is computed only if need be. */
  public Optional<SourceStatistics> get(SourceName name, LongSupplier listing) {
    return Optional.ofNullable(entries.getIfPresent(name))
        .filter(entry -> isCurrent(name, entry) && entry.listing() == listing.getAsLong())
        .map(Entry::statistics);
  }

  public Map<SourceName, SourceStatistics> all() {
    Map<SourceName, SourceStatistics> all = new LinkedHashMap<>();
    entries
        .asMap()
        .forEach(
            (name, entry) -> {
              if (isCurrent(name, entry)) {
                all.put(name, entry.statistics());
              }
            });
    return all;
  }

  public void clear() {
    entries.invalidateAll();
  }

  private boolean isCurrent(SourceName name, Entry entry) {
    boolean unchanged = entry.unchanged().get();
    if (!unchanged) {
      entries.asMap().remove(name, entry);
    }
    return unchanged;
  }
}
