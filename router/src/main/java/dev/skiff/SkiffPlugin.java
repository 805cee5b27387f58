package dev.skiff;

import dev.skiff.internal.runtime.LocalRuntime;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.SparkPlugin;

/**
 * Makes Spark's own small jobs cheap under a local master, and does nothing on a cluster. Name this
 * class in {@code spark.plugins}.
 */
public final class SkiffPlugin implements SparkPlugin {
  public SkiffPlugin() {}

  @Override
  public DriverPlugin driverPlugin() {
    // This class is compiled for Java 8. It is the extension that warns of a mismatch.
    return SkiffExtensions.canRun()
        ? LocalRuntime.plugin(SkiffPlugin.class.getName())
        : new DriverPlugin() {};
  }

  @Override
  public ExecutorPlugin executorPlugin() {
    return new ExecutorPlugin() {};
  }
}
