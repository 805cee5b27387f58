package dev.skiff.internal.history;

import dev.skiff.internal.spark.PlanTag;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.task.Executions;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Collectors;
import org.apache.spark.sql.ExtendedExplainGenerator;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.QueryExecutionListener;

/**
 * Finds the router's decision again from a physical plan: to add it to {@code explain("extended")},
 * and to time a query that Spark ran.
 */
public final class Explanation implements ExtendedExplainGenerator, QueryExecutionListener {
  private static final PlanTag<Entry> TAG = new PlanTag<>("decision");
  private static final String PROVIDERS = "spark.sql.extendedExplainProviders";

  /** Spark makes instances by reflection. */
  public Explanation() {}

  static void install(SparkSession session) {
    SQLConf conf = Sessions.conf(session);
    String name = Explanation.class.getName();
    String present = conf.getConfString(PROVIDERS, "");
    if (!present.contains(name)) {
      conf.setConfString(PROVIDERS, present.isBlank() ? name : present + "," + name);
    }
    Sessions.listenOnce(session, new Explanation());
  }

  public static void attach(LogicalPlan plan, Entry entry) {
    TAG.set(plan, entry);
  }

  @Override
  public String title() {
    return "Skiff";
  }

  @Override
  public String generateExtendedInfo(SparkPlan plan) {
    return TAG.get(plan).map(Explanation::describe).orElse("not routed\n");
  }

  private static String describe(Entry entry) {
    return "route: "
        + entry.route
        + "\n"
        + (entry.reason == null
            ? "estimated input: " + entry.query.estimatedBytes() + " bytes"
            : "reason: " + entry.reason)
        + "\n"
        + (entry.query.rewrites().isEmpty()
            ? ""
            : "rewrites: " + String.join(", ", entry.query.rewrites()) + "\n")
        + entry.query.udfs().stream()
            .map(note -> "udf " + note + "\n")
            .collect(Collectors.joining());
  }

  @Override
  public void onSuccess(String action, QueryExecution execution, long nanos) {
    TAG.get(execution.executedPlan())
        .filter(entry -> entry.route == Entry.Route.SPARK)
        .ifPresent(
            entry -> {
              if (entry.timedExecution == execution.id()) {
                entry.took(nanos);
              } else if (entry.millis == null) {
                // The later actions on an RDD are timed by their jobs.
                if (!action.equals("rdd")) {
                  entry.timedExecution = execution.id();
                }
                Timekeeper.of(execution.sparkSession()).finish(entry, action, execution, nanos);
              }
            });
  }

  @Override
  public void onFailure(String action, QueryExecution execution, Exception error) {
    // This is the listeners' thread, on which a fatal error stops the application.
    Executions.finishedPlan(execution)
        .flatMap(TAG::get)
        .filter(entry -> entry.route == Entry.Route.SPARK && entry.millis == null)
        .ifPresent(entry -> entry.took(Duration.between(entry.started, Instant.now()).toNanos()));
  }
}
