package dev.skiff.internal.setting;

import org.apache.spark.sql.internal.SQLConf;

/** The switches of the work that is done while a session is idle. */
public final class ThinkSettings {
  private static final Setting.Flag ENABLED =
      Setting.flag(
          "spark.skiff.think.enabled",
          true,
          "whether pauses are used to load files, and statistics are consulted");
  private static final Setting.Flag REMOTE =
      Setting.flag(
          "spark.skiff.think.remote",
          false,
          "whether pauses are used to sample files outside the local file system too");

  private ThinkSettings() {}

  /** Whether pauses are used, and statistics consulted. */
  public static boolean enabled(SQLConf conf) {
    return Switches.enabled(conf) && ENABLED.isOn(conf);
  }

  /** Whether files outside the local file system may be sampled. */
  public static boolean remote(SQLConf conf) {
    return REMOTE.isOn(conf);
  }
}
