package dev.skiff.internal.route;

import dev.skiff.internal.plan.Outline;
import dev.skiff.internal.run.Meter;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.ui.ShownOperator;
import org.apache.spark.sql.SparkSession;

/** Makes the engine's operators into nodes that Spark can print, with secrets hidden. */
final class ShownPlan {
  private ShownPlan() {}

  static ShownOperator of(SparkSession session, Outline.Step step) {
    return new ShownOperator(
        step.name(),
        (step.borrowed() ? "(Spark's own) " : "(native) ")
            + Sessions.redact(session, step.detail()),
        step.meter().map(ShownPlan::work),
        step.inputs().stream().map(input -> of(session, input)).toList());
  }

  private static ShownOperator.Work work(Meter meter) {
    return new ShownOperator.Work(
        meter.rows(),
        meter.nanos(),
        meter.peakBytes(),
        meter.cacheHits(),
        meter.cacheHits() + meter.cacheMisses());
  }
}
