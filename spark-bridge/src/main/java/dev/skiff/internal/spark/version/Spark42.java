package dev.skiff.internal.spark.version;

import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.plans.logical.Sample;
import org.apache.spark.sql.execution.columnar.CachedRDDBuilder;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.window.WindowEvaluatorFactory;
import org.apache.spark.sql.execution.window.WindowExec;
import scala.Option;

/** What Spark 4.2 changed. */
class Spark42 extends Spark41 {
  /** Without a seed of its own, Spark's operator draws one when it is planned. */
  @Override
  public OptionalLong seed(Sample sample) {
    if (!Defaults.invoke(sample, "sampleMethod").toString().equals("Bernoulli")) {
      return OptionalLong.empty();
    }
    Option<?> stated = (Option<?>) Defaults.invoke(sample, "seed");
    return OptionalLong.of(
        stated.isDefined() ? (Long) stated.get() : ThreadLocalRandom.current().nextLong());
  }

  @Override
  public CacheSize size(CachedRDDBuilder cache) {
    return new CacheSize(
        (Long) Defaults.invoke(cache, "materializedRowCount"),
        (Long) Defaults.invoke(cache, "materializedSizeInBytes"));
  }

  @Override
  public WindowEvaluatorFactory evaluator(WindowExec window, Function<String, SQLMetric> metrics) {
    return Defaults.construct(
        WindowEvaluatorFactory.class,
        window.windowExpression(),
        window.partitionSpec(),
        window.orderSpec(),
        window.child().output(),
        metrics.apply("spillSize"),
        metrics.apply("numSegmentTreeFrames"),
        metrics.apply("numSegmentTreeFallbackFrames"));
  }
}
