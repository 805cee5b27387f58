package dev.skiff;

import dev.skiff.internal.cache.ColumnCache;
import org.apache.spark.sql.SparkSession;

/** What Skiff offers beyond running queries faster. */
public final class Skiff {
  private Skiff() {}

  /**
   * Frees the columns that Skiff has decoded for this session's application. Spark's own cache is
   * left alone.
   */
  public static void clearCache(SparkSession spark) {
    ColumnCache.INSTANCE.clear(spark.sparkContext().applicationId());
  }
}
