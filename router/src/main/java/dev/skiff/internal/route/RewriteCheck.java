package dev.skiff.internal.route;

import dev.skiff.internal.history.Query;
import dev.skiff.internal.sink.RowSink;
import dev.skiff.internal.verify.Verifier;
import java.util.Arrays;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Has the {@link Verifier} check the rows that Spark computes from a plan with Skiff's rewrites.
 */
record RewriteCheck(SparkSession session, LogicalPlan optimized, Query query) {
  boolean isOn() {
    return !query.rewrites().isEmpty() && query.isRecorded() && Verifier.isOn(session);
  }

  /** Returns the rows, which {@code node} is about to give as this part of its result. */
  InternalRow[] passed(SparkPlan node, RowSink part, InternalRow[] rows) {
    if (isOn()) {
      new Verifier(session, optimized, query.text()).check(node, Arrays.asList(rows), part);
    }
    return rows;
  }
}
