package dev.skiff.internal.spark.version;

import java.util.function.Function;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.window.WindowExec;

/** Spark 3.5. */
final class Spark35 implements Shim {
  @Override
  public FrameFactories frames(WindowExec window, Function<String, SQLMetric> metrics) {
    return window::windowFrameExpressionFactoryPairs;
  }
}
