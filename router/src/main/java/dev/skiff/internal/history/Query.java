package dev.skiff.internal.history;

import dev.skiff.internal.optimizer.Rewrites;
import dev.skiff.internal.plan.Reason;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Redaction;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.ui.UserLine;
import java.time.Instant;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/**
 * What the history says of a query however it runs. It does not hold on to the plan, which may hold
 * data.
 *
 * @param isRecorded is false for a query that looks at the history
 */
public record Query(
    String text,
    List<String> rewrites,
    List<String> udfs,
    long estimatedBytes,
    boolean isRecorded) {
  private static final int MOST_CHARACTERS = 1000;

  public static Query of(SparkSession session, LogicalPlan plan, long estimatedBytes) {
    UnaryOperator<String> redact = shown -> Sessions.redact(session, shown);
    String text =
        Plans.sqlText(plan)
            .filter(sql -> !Redaction.mayHaveOptions(sql))
            .orElseGet(() -> outline(plan, redact, new StringBuilder()).toString());
    return new Query(
        StringUtils.abbreviate(redact.apply(text), MOST_CHARACTERS),
        Rewrites.applied(plan),
        Rewrites.notes(plan).stream().map(redact).toList(),
        estimatedBytes,
        !Reports.isReadBy(plan));
  }

  /** Writes a plan as nested calls, such as {@code Aggregate(Filter(orders))}. */
  private static StringBuilder outline(
      LogicalPlan plan, UnaryOperator<String> redact, StringBuilder text) {
    if (plan instanceof Project || plan instanceof LocalLimit) {
      return outline(plan.children().head(), redact, text);
    }
    text.append(Plans.name(plan, redact));
    String separator = "(";
    for (LogicalPlan child : Trees.children(plan)) {
      if (text.length() < MOST_CHARACTERS) {
        outline(child, redact, text.append(separator));
        separator = ", ";
      }
    }
    return text.append(plan.children().isEmpty() ? "" : ")");
  }

  public Entry local(SparkSession session) {
    return new Entry(this, Entry.Route.LOCAL, null, Instant.now(), new UserLine(session));
  }

  public Entry onSpark(SparkSession session, Reason reason) {
    return new Entry(this, Entry.Route.SPARK, reason, Instant.now(), new UserLine(session));
  }
}
