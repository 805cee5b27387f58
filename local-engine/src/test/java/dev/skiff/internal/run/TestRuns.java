package dev.skiff.internal.run;

import java.time.Duration;
import org.apache.spark.sql.classic.SparkSession;

/** The session that this module's tests share, and runs in it. */
public final class TestRuns {
  public static final SparkSession SPARK =
      SparkSession.builder().master("local[1]").config("spark.ui.enabled", "false").getOrCreate();

  private TestRuns() {}

  public static Run small(long memoryBytes) {
    return new Run(SPARK, limits(memoryBytes));
  }

  static Run streaming(long memoryBytes) {
    return new Run(SPARK, limits(memoryBytes), true);
  }

  private static Limits limits(long memoryBytes) {
    return new Limits(memoryBytes, 1L << 30, 1L << 30, Duration.ofHours(1), 1);
  }
}
