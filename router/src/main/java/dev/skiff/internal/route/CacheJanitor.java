package dev.skiff.internal.route;

import dev.skiff.internal.cache.ColumnCache;
import dev.skiff.internal.scan.CachedTableScan;
import dev.skiff.internal.statistics.StatisticsStore;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.scheduler.SparkListenerUnpersistRDD;
import org.apache.spark.sql.SparkSession;

/** Frees decoded columns when their cached table is unpersisted, or their application ends. */
final class CacheJanitor extends SparkListener {
  private static final Set<SparkContext> WATCHED =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private final String application;

  private CacheJanitor(String application) {
    this.application = application;
  }

  static void watch(SparkSession session) {
    SparkContext context = session.sparkContext();
    if (WATCHED.add(context)) {
      context.addSparkListener(new CacheJanitor(context.applicationId()));
    }
  }

  @Override
  public void onUnpersistRDD(SparkListenerUnpersistRDD event) {
    String source = CachedTableScan.sourceName(event.rddId());
    ColumnCache.INSTANCE.drop(
        key -> key.application().equals(application) && key.source().equals(source));
  }

  @Override
  public void onApplicationEnd(SparkListenerApplicationEnd event) {
    ColumnCache.INSTANCE.clear(application);
    StatisticsStore.INSTANCE.clear(application);
  }
}
