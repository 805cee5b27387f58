package dev.skiff.internal.spark.version;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.util.LazyTry;
import scala.Option;

/** The members in which Spark 4's {@code QueryExecution} keeps its plans. */
public final class Phases {
  /** What the names of the methods that plan a query contain. */
  public static final String PLANNING = "lazySparkPlan";

  private static final String RDD = "executeRDD";
  private static final String OPTIMIZED = "lazyOptimizedPlan";
  private static final List<String> LOGICAL = List.of("lazyAnalyzed", "lazyCommandExecuted");
  private static final List<String> PHYSICAL = List.of(PLANNING, "lazyExecutedPlan");

  private Phases() {}

  public static boolean canBePreset() {
    return Stream.concat(
            Stream.of(LOGICAL, List.of(OPTIMIZED), PHYSICAL)
                .flatMap(List::stream)
                .map(phase -> FieldUtils.getDeclaredField(QueryExecution.class, phase, true)),
            Stream.of(RDD).map(name -> FieldUtils.getDeclaredField(SparkPlan.class, name, true)))
        .allMatch(field -> field != null && field.getType() == LazyTry.class);
  }

  /** Returns an execution that will not optimise its plan again. */
  public static QueryExecution optimized(SparkSession session, LogicalPlan plan) {
    QueryExecution execution =
        Defaults.construct(
            QueryExecution.class,
            session,
            plan,
            new QueryPlanningTracker(Option.empty()),
            CommandExecutionMode.SKIP());
    preset(execution, OPTIMIZED, plan);
    return execution;
  }

  /** Returns an execution that stands for one which has already chosen its physical plan. */
  public static QueryExecution planned(SparkSession session, LogicalPlan plan, SparkPlan physical) {
    QueryExecution execution = optimized(session, plan);
    LOGICAL.forEach(phase -> preset(execution, phase, plan));
    PHYSICAL.forEach(phase -> preset(execution, phase, physical));
    return execution;
  }

  /** Has the next {@code execute()} of an operator ask it again, and not reuse this one's RDD. */
  public static void forgetRdd(SparkPlan operator) {
    write(operator, RDD, operator::doExecute);
  }

  /** A subclass cannot do this, since each release has another constructor for it to call. */
  private static void preset(QueryExecution execution, String phase, Object result) {
    write(execution, phase, () -> result);
  }

  private static void write(Object owner, String phase, Supplier<Object> result) {
    try {
      FieldUtils.writeField(owner, phase, new LazyTry<>(result::get), true);
    } catch (IllegalAccessException e) {
      throw new LinkageError(phase, e);
    }
  }
}
