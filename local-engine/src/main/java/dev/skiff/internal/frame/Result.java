package dev.skiff.internal.frame;

import com.google.common.collect.Lists;
import com.google.common.math.LongMath;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.node.RunsInDriver;
import java.io.Serializable;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.execution.CommandResultExec;
import org.apache.spark.sql.execution.LimitExec;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import scala.Option;

/**
 * A query's rows in the driver, in the order that {@code collect} gives, counted before they are
 * read.
 *
 * @param count the number of rows, or a lower bound if they are over the caller's limit
 * @param variableBytes a lower bound on what their strings and nested values take
 * @param rows incomplete if they are over the limit
 */
public record Result(long count, long variableBytes, Iterator<InternalRow> rows) {
  /** How the caller weighs rows, and the most that it takes. */
  public record Budget(long bytesPerRow, long limit) implements Serializable {
    public long weigh(long rows, long variableBytes) {
      return LongMath.saturatedAdd(LongMath.saturatedMultiply(rows, bytesPerRow), variableBytes);
    }
  }

  /** Runs the query as an action, which stops once it is sure to be over the budget. */
  public static Result of(Dataset<?> source, Budget budget) {
    QueryExecution query = source.queryExecution();
    long known = knownRows(query.optimizedPlan());
    if (budget.weigh(known, 0) > budget.limit()) {
      return new Result(known, 0, Collections.emptyIterator());
    }
    return SQLExecution.withNewExecutionId(query, Option.apply("frame"), () -> run(query, budget));
  }

  private static Result run(QueryExecution query, Budget budget) {
    SparkPlan plan = query.executedPlan();
    plan.resetMetrics();
    // Collecting these would compile a class, only to copy the rows.
    if (query.optimizedPlan() instanceof LocalRelation local) {
      return of(Scala.list(local.data()));
    }
    if (!(plan instanceof RunsInDriver local)) {
      return onSpark(plan, budget);
    }
    Result[] fallback = {null};
    Iterator<InternalRow> rows =
        local.executeOr(
            stock -> {
              fallback[0] = onSpark(stock, budget);
              return fallback[0].rows();
            });
    return fallback[0] != null ? fallback[0] : of(Lists.newArrayList(rows));
  }

  private static Result of(List<InternalRow> rows) {
    return new Result(rows.size(), 0, rows.iterator());
  }

  private static Result onSpark(SparkPlan plan, Budget budget) {
    SparkPlan root = plan instanceof AdaptiveSparkPlanExec adaptive ? adaptive.inputPlan() : plan;
    // As an RDD, a limit would read every partition and lose their order in a shuffle.
    return root instanceof LimitExec || root instanceof CommandResultExec
        ? of(Arrays.asList(plan.executeCollect()))
        : BoundedCollect.run(plan.execute(), plan.schema(), budget);
  }

  /** Returns how many rows the plan is sure to have. */
  private static long knownRows(LogicalPlan plan) {
    while (plan instanceof Project || plan instanceof Sort) {
      plan = plan.children().head();
    }
    return plan instanceof Range range && !range.isStreaming()
        ? Plans.size(range).max(BigInteger.ZERO).min(BigInteger.valueOf(Long.MAX_VALUE)).longValue()
        : 0;
  }
}
