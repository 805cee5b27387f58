package dev.skiff.internal.spark;

import com.google.common.collect.Lists;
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
import org.apache.spark.sql.execution.LocalLimitExec;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Option;

/**
 * A query's rows in the driver, in the order that {@code collect} gives, counted before they are
 * read.
 *
 * @param count above the caller's maximum it is only a lower bound, and the rows are incomplete
 */
public record Result(long count, Iterator<InternalRow> rows) {
  /** Runs the query as an action. Tasks stop early once they have more than {@code maxRows}. */
  public static Result of(Dataset<?> source, int maxRows) {
    QueryExecution query = source.queryExecution();
    long known = knownRows(query.optimizedPlan());
    if (known > maxRows) {
      return new Result(known, Collections.emptyIterator());
    }
    return SQLExecution.withNewExecutionId(query, Option.apply("frame"), () -> run(query, maxRows));
  }

  private static Result run(QueryExecution query, int maxRows) {
    SparkPlan plan = query.executedPlan();
    plan.resetMetrics();
    // Collecting these would compile a class, only to copy the rows.
    if (query.optimizedPlan() instanceof LocalRelation local) {
      return of(Scala.list(local.data()));
    }
    if (!(plan instanceof SkiffLocalExec local)) {
      return onSpark(plan, maxRows);
    }
    Result[] fallback = {null};
    Iterator<InternalRow> rows =
        local.executeOr(
            stock -> {
              fallback[0] = onSpark(stock, maxRows);
              return fallback[0].rows();
            });
    return fallback[0] != null ? fallback[0] : of(Lists.newArrayList(rows));
  }

  private static Result of(List<InternalRow> rows) {
    return new Result(rows.size(), rows.iterator());
  }

  private static Result onSpark(SparkPlan plan, int maxRows) {
    SparkPlan root =
        plan instanceof org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec adaptive
            ? adaptive.inputPlan()
            : plan;
    // As an RDD, a limit would read every partition and lose their order in a shuffle.
    if (root instanceof LimitExec || root instanceof CommandResultExec) {
      return of(Arrays.asList(plan.executeCollect()));
    }
    // One job, whose rows stay compressed until they are read.
    var counted = new LocalLimitExec(maxRows + 1, plan).executeCollectIterator();
    return new Result((Long) counted._1(), Scala.iterator(counted._2()));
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
