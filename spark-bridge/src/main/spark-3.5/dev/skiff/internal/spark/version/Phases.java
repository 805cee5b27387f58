package dev.skiff.internal.spark.version;

import java.lang.reflect.Modifier;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Option;

/** Spark 3.5's side of the class in {@code spark-4}, which documents each method. */
public final class Phases {
  public static final String PLANNING = "sparkPlan";

  private Phases() {}

  public static boolean canBePreset() {
    return Stream.of("analyzed", "commandExecuted", "optimizedPlan", PLANNING, "executedPlan")
        .map(phase -> MethodUtils.getAccessibleMethod(QueryExecution.class, phase))
        .allMatch(method -> method != null && !Modifier.isFinal(method.getModifiers()));
  }

  public static QueryExecution optimized(SparkSession session, LogicalPlan plan) {
    return new Optimized(session, plan);
  }

  public static QueryExecution planned(SparkSession session, LogicalPlan plan, SparkPlan physical) {
    return new Optimized(session, plan) {
      @Override
      public LogicalPlan analyzed() {
        return plan;
      }

      @Override
      public SparkPlan sparkPlan() {
        return physical;
      }

      @Override
      public SparkPlan executedPlan() {
        return physical;
      }
    };
  }

  public static void forgetRdd(SparkPlan operator) {
    // Each call makes a new one.
  }

  private static class Optimized extends QueryExecution {
    Optimized(SparkSession session, LogicalPlan plan) {
      super(session, plan, new QueryPlanningTracker(Option.empty()), CommandExecutionMode.SKIP());
    }

    @Override
    public LogicalPlan optimizedPlan() {
      return logical();
    }
  }
}
