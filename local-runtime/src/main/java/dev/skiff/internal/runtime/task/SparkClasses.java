package dev.skiff.internal.runtime.task;

import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;

/** The classes on Spark's own class path, which are the same for the driver and for every task. */
final class SparkClasses {
  static final ClassLoader LOADER = SparkEnv.class.getClassLoader();

  private SparkClasses() {}

  /** Whether a class of the user's may take the place of one of them. */
  static boolean mayBeHidden(SparkConf conf) {
    return conf.getBoolean("spark.driver.userClassPathFirst", false)
        || conf.getBoolean("spark.executor.userClassPathFirst", false);
  }

  static boolean contains(Class<?> type) {
    ClassLoader own = type.getClassLoader();
    ClassLoader loader = LOADER;
    while (loader != own && loader != null) {
      loader = loader.getParent();
    }
    return loader == own;
  }
}
