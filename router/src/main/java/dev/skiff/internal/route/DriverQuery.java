package dev.skiff.internal.route;

import dev.skiff.internal.plan.Portion;
import java.util.Iterator;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.SparkPlan;

/** A whole query whose rows Skiff computes in the driver. */
public interface DriverQuery {
  /** Returns the rows, or else what {@code onSpark} makes of the stock plan. */
  Iterator<InternalRow> rows(Portion portion, Function<SparkPlan, Iterator<InternalRow>> onSpark);

  /** Returns the stock plan, for a caller that wants an RDD. */
  SparkPlan handOver();

  /** Returns the stock plan, for a caller that only inspects it. */
  SparkPlan stockPlan();
}
