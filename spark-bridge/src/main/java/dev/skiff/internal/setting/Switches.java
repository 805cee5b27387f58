package dev.skiff.internal.setting;

import java.lang.ref.WeakReference;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/** The switches that every module obeys. */
public final class Switches {
  private static final Setting.Flag ENABLED =
      Setting.flag(
          "spark.skiff.enabled",
          true,
          "whether Skiff does anything; `false` gives plain Spark, and records nothing");
  private static final Setting.Flag STRICT =
      Setting.flag(
          "spark.skiff.strict",
          false,
          "for tests: a fault inside Skiff is thrown, where it would fall back. Data errors and exceeded budgets still fall back.");

  private static final Setting.Flag VERIFY =
      Setting.flag(
          "spark.skiff.verify",
          false,
          "whether what Skiff plans, rewrites or computes is done by stock Spark too, and [fails if the results differ](diagnosing.md#checking-the-answers)");

  /** Stands for the context in which Skiff is off for now, whatever its sessions' settings say. */
  private static volatile @Nullable WeakReference<SparkEnv> paused;

  private Switches() {}

  public static void setPaused(SparkEnv context, boolean off) {
    paused = off ? new WeakReference<>(context) : null;
  }

  public static boolean enabled(SQLConf conf) {
    WeakReference<SparkEnv> off = paused;
    return ENABLED.isOn(conf) && (off == null || off.get() != SparkEnv.get());
  }

  public static boolean enabled(SparkConf conf) {
    return ENABLED.isOn(conf);
  }

  /** Whether stock Spark does Skiff's work again, for comparison. */
  public static boolean verify(SQLConf conf) {
    return VERIFY.isOn(conf);
  }

  /** Whether a fault inside Skiff is thrown, and not absorbed by running the stock plan. */
  public static boolean strict(SQLConf conf) {
    return STRICT.isOn(conf);
  }

  public static boolean strict(SparkConf conf) {
    return STRICT.isOn(conf);
  }
}
