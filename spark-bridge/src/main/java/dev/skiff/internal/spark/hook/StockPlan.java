package dev.skiff.internal.spark.hook;

import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.version.Defaults;
import dev.skiff.internal.spark.version.Phases;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Option;
import scala.collection.immutable.Seq;

/** Plans an optimised query as Spark would without the router. */
public final class StockPlan {
  private static final ThreadLocal<Boolean> PLANNING = ThreadLocal.withInitial(() -> false);

  private StockPlan() {}

  static boolean isBeingMade() {
    return PLANNING.get();
  }

  /** Returns the plan ready to run, with adaptive execution and its subqueries. */
  public static SparkPlan of(SparkSession session, LogicalPlan optimized) {
    boolean nested = PLANNING.get();
    PLANNING.set(true);
    try {
      return Phases.optimized(session, optimized).executedPlan();
    } finally {
      PLANNING.set(nested);
    }
  }

  /** Returns Spark's operator for rows that the driver holds. */
  public static SparkPlan literal(Seq<Attribute> output, List<InternalRow> rows) {
    return Defaults.construct(LocalTableScanExec.class, output, Scala.seq(rows), Option.empty());
  }
}
