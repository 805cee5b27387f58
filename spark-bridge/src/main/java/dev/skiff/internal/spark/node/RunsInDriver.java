package dev.skiff.internal.spark.node;

import java.util.Iterator;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * A physical plan that computes its rows in the driver, or else leaves them to Spark's own plan.
 */
public interface RunsInDriver {
  /** Returns all rows, from {@code onSpark} if the stock plan must run. */
  Iterator<InternalRow> executeOr(Function<SparkPlan, Iterator<InternalRow>> onSpark);
}
