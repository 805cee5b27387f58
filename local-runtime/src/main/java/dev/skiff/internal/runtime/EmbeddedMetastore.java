package dev.skiff.internal.runtime;

import org.apache.spark.SparkConf;

/**
 * Lets Derby keep the statements of Hive's metastore. It keeps a hundred, which is fewer than the
 * life of one table takes, and compiles a class for each that it has dropped.
 */
final class EmbeddedMetastore {
  private static final String CACHE_SIZE = "derby.language.statementCacheSize";
  private static final String STATEMENTS = "500";

  private EmbeddedMetastore() {}

  /** Derby reads the setting as it opens a database. Returns what to run as the context stops. */
  static Runnable install(SparkConf conf) {
    if (!conf.get("spark.sql.catalogImplementation", "").equals("hive")
        || System.getProperties().putIfAbsent(CACHE_SIZE, STATEMENTS) != null) {
      return () -> {};
    }
    return () -> System.getProperties().remove(CACHE_SIZE, STATEMENTS);
  }
}
