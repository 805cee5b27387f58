package dev.skiff.internal.spark.version;

import java.util.Properties;
import java.util.function.Function;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.ActiveJob;
import org.apache.spark.scheduler.ResultStage;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.window.WindowEvaluatorFactory;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.util.CallSite;
import scala.reflect.ClassTag;

/** Spark 4.0. */
class Spark40 implements Shim {
  @Override
  public final FrameFactories frames(WindowExec window, Function<String, SQLMetric> metrics) {
    return evaluator(window, metrics)::windowFrameExpressionFactoryPairs;
  }

  WindowEvaluatorFactory evaluator(WindowExec window, Function<String, SQLMetric> metrics) {
    return new WindowEvaluatorFactory(
        window.windowExpression(),
        window.partitionSpec(),
        window.orderSpec(),
        window.child().output(),
        metrics.apply("spillSize"));
  }

  /** Returns what the scheduler would report of a cancelled job, for one that it never saw. */
  Object cancelledJob(SparkContext context, int id, Properties properties) {
    CallSite site = CallSite.empty();
    ResultStage stage =
        new ResultStage(
            id,
            context.emptyRDD(ClassTag.AnyRef()),
            null,
            new int[0],
            scala.collection.immutable.List$.MODULE$.empty(),
            id,
            site,
            0);
    return Defaults.construct(ActiveJob.class, id, stage, site, null, null, properties);
  }
}
