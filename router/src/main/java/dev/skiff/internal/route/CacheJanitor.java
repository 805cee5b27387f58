package dev.skiff.internal.route;

import dev.skiff.internal.cache.ColumnCache;
import dev.skiff.internal.operator.scan.CachedTableScan;
import dev.skiff.internal.spark.task.Cancellation;
import dev.skiff.internal.statistics.StatisticsStore;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.scheduler.SparkListenerUnpersistRDD;
import org.apache.spark.sql.SparkSession;

/**
 * Frees decoded columns when their cached table is unpersisted. When their application ends, it
 * stops its queries too.
 */
final class CacheJanitor extends SparkListener {
  private static final Set<SparkContext> WATCHED =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private final SparkContext context;
  private final String application;

  private CacheJanitor(SparkContext context) {
    this.context = context;
    application = context.applicationId();
  }

  static void watch(SparkSession session) {
    SparkContext context = session.sparkContext();
    if (WATCHED.add(context)) {
      CacheJanitor janitor = new CacheJanitor(context);
      context.addSparkListener(janitor);
      // A JVM has one application at a time. The last one's queries may have outlived its janitor.
      ColumnCache.INSTANCE.drop(key -> !key.application().equals(janitor.application));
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
    Cancellation.cancelAll(context, "because SparkContext was shut down");
    ColumnCache.INSTANCE.clear(application);
    StatisticsStore.INSTANCE.clear(application);
  }
}
