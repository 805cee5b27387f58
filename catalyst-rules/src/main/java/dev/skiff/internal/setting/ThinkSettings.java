package dev.skiff.internal.setting;

import org.apache.spark.sql.internal.SQLConf;

/** The switches of the work that is done while a session is idle. */
public final class ThinkSettings {
  private static final Setting<Boolean> ENABLED = Setting.flag("spark.skiff.think.enabled");
  private static final Setting<Boolean> REMOTE = Setting.flag("spark.skiff.think.remote");

  private ThinkSettings() {}

  /** Whether pauses are used, and statistics consulted. */
  public static boolean enabled(SQLConf conf) {
    return Switches.enabled(conf) && ENABLED.get(conf, true);
  }

  /** Whether files outside the local file system may be sampled. */
  public static boolean remote(SQLConf conf) {
    return REMOTE.get(conf, false);
  }
}
