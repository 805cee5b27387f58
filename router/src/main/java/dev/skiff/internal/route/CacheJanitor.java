package dev.skiff.internal.route;

import dev.skiff.internal.cache.ColumnCache;
import dev.skiff.internal.operator.scan.CachedTableScan;
import dev.skiff.internal.spark.state.ApplicationScope;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerUnpersistRDD;
import org.apache.spark.sql.SparkSession;

/** Frees decoded columns when their cached table is unpersisted. */
final class CacheJanitor extends SparkListener {
  private final ColumnCache cache;

  private CacheJanitor(ColumnCache cache) {
    this.cache = cache;
  }

  static void watch(SparkSession session) {
    ApplicationScope application = ApplicationScope.of(session);
    application.part(
        CacheJanitor.class,
        () -> {
          CacheJanitor janitor = new CacheJanitor(ColumnCache.of(application));
          application.context().addSparkListener(janitor);
          return janitor;
        });
  }

  @Override
  public void onUnpersistRDD(SparkListenerUnpersistRDD event) {
    String source = CachedTableScan.sourceName(event.rddId());
    cache.drop(key -> key.source().equals(source));
  }
}
