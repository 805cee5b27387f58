package dev.skiff.internal.setting;

import org.apache.spark.sql.internal.SQLConf;

/** The switches that every module obeys. */
public final class Switches {
  private static final Setting<Boolean> ENABLED = Setting.flag("spark.skiff.enabled");
  private static final Setting<Boolean> STRICT = Setting.flag("spark.skiff.strict");

  private Switches() {}

  public static boolean enabled(SQLConf conf) {
    return ENABLED.get(conf, true);
  }

  /** Whether a fault inside Skiff is thrown, and not absorbed by running the stock plan. */
  public static boolean strict(SQLConf conf) {
    return STRICT.get(conf, false);
  }
}
