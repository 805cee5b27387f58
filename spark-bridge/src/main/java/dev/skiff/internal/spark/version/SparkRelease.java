package dev.skiff.internal.spark.version;

import java.util.Arrays;
import java.util.Optional;
import org.apache.spark.package$;

/** A feature release of Spark that Skiff supports. This class links on every other one too. */
public enum SparkRelease {
  V4_0("4.0"),
  V4_1("4.1"),
  V4_2("4.2"),
  V4_3("4.3");

  private static final String RUNNING = package$.MODULE$.SPARK_VERSION();

  private final String number;

  SparkRelease(String number) {
    this.number = number;
  }

  /** Returns the release of a version such as {@code 4.1.2} or {@code 4.0.0-vendor-1}. */
  public static Optional<SparkRelease> of(String version) {
    return Arrays.stream(values())
        .filter(release -> version.startsWith(release.number + ".") && !version.contains("preview"))
        .findFirst();
  }

  public static boolean isSupported() {
    return of(RUNNING).isPresent();
  }

  /**
   * @throws UnsupportedOperationException if Skiff does not support the running Spark
   */
  public static SparkRelease running() {
    return of(RUNNING).orElseThrow(() -> new UnsupportedOperationException(mismatch()));
  }

  /** Returns the words for an unsupported Spark. */
  public static String mismatch() {
    SparkRelease[] all = values();
    return "Skiff supports Spark %s to %s, but this is Spark %s"
        .formatted(all[0].number, all[all.length - 1].number, RUNNING);
  }
}
