package dev.skiff;

import dev.skiff.internal.spark.version.SparkRelease;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.slf4j.LoggerFactory;
import scala.runtime.BoxedUnit;

/**
 * Makes small queries run in the driver. Name this class in {@code spark.sql.extensions}, or pass
 * an instance to {@code SparkSession.Builder.withExtensions}.
 */
public final class SkiffExtensions implements SparkSessionExtensionsProvider {
  private static final String JAVA_VERSION = "java.specification.version";
  private static final AtomicBoolean WARNED = new AtomicBoolean();

  public SkiffExtensions() {}

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    // This class is compiled for Java 8, so that an old JVM gets as far as the warning.
    if (isOldJava()) {
      String java = System.getProperty(JAVA_VERSION);
      warn(extensions, "Skiff needs JAVA_HOME to name Java 17 or later, but this is Java " + java);
    } else if (!SparkRelease.isSupported()) {
      warn(extensions, SparkRelease.mismatch());
    } else {
      Features.install(extensions);
    }
    return BoxedUnit.UNIT;
  }

  static boolean canRun() {
    return !isOldJava() && SparkRelease.isSupported();
  }

  private static boolean isOldJava() {
    return Double.parseDouble(System.getProperty(JAVA_VERSION)) < 17;
  }

  /** Until a session is built, Spark may not have set up its log. */
  private static void warn(SparkSessionExtensions extensions, String mismatch) {
    extensions.injectCheckRule(
        session -> {
          if (!WARNED.getAndSet(true)) {
            LoggerFactory.getLogger(SkiffExtensions.class).warn("{}, so it stays off.", mismatch);
          }
          return plan -> BoxedUnit.UNIT;
        });
  }
}
