package dev.skiff.bench.race;

import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/** A way to make small queries faster with Spark's own settings. */
public enum Rival {
  TUNED("tuned"),
  SINGLE_TASK("single-task");

  private static final String SINGLE_TASK_KEY = "spark.sql.optimizer.singleTaskExecution.enabled";

  private final String title;

  Rival(String title) {
    this.title = title;
  }

  /** Those that the running Spark has. Single-task execution came with 4.3. */
  public static List<Rival> available() {
    return SQLConf.get().isModifiable(SINGLE_TASK_KEY) ? List.of(values()) : List.of(TUNED);
  }

  public String title() {
    return title;
  }

  /** Returns a new session without the extension, and without views. */
  public SparkSession session(Sessions sessions) {
    SparkSession spark = sessions.stock().newSession();
    if (this == TUNED) {
      spark.conf().set("spark.sql.shuffle.partitions", Sessions.THREADS);
      spark.conf().set("spark.sql.adaptive.enabled", false);
    } else {
      spark.conf().set(SINGLE_TASK_KEY, true);
    }
    return spark;
  }
}
