package dev.skiff;

import dev.skiff.internal.cache.ColumnCache;
import dev.skiff.internal.frame.FrameTable;
import dev.skiff.internal.route.LocalSettings;
import dev.skiff.internal.think.Thinker;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;

/** What Skiff offers beyond running queries faster. */
public final class Skiff {
  private Skiff() {}

  /**
   * Runs a query and copies its result into the driver's memory, for element access. Rows are in
   * the order that {@code collect} gives. The session need not have the extension.
   *
   * @throws IllegalArgumentException if the result does not fit {@code spark.skiff.memory.maxBytes}
   */
  public static LocalFrame frame(Dataset<?> df) {
    return new LocalFrame(FrameTable.of(df, LocalSettings.memoryBytes(df.sparkSession())));
  }

  /**
   * Frees the columns and statistics that Skiff holds or has queued for this session's application.
   * Spark's own cache is left alone.
   */
  public static void clearCache(SparkSession spark) {
    Thinker.of(spark.sparkContext()).forget();
    ColumnCache.INSTANCE.clear(spark.sparkContext().applicationId());
  }
}
