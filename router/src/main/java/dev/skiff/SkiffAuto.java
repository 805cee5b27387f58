package dev.skiff;

import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/**
 * What the artifact {@code skiff-auto} has Spark's {@code ServiceLoader} find: {@link
 * SkiffExtensions}, the work of {@link SkiffPlugin}, and a summary when the JVM ends.
 */
public final class SkiffAuto implements SparkSessionExtensionsProvider {
  public SkiffAuto() {}

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    // This class is compiled for Java 8 too.
    if (SkiffExtensions.canRun()) {
      Features.installForTests(extensions);
    }
    return new SkiffExtensions().apply(extensions);
  }
}
