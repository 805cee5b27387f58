package dev.skiff.internal.rewrite.topn;

import dev.skiff.internal.analysis.UserCode;
import dev.skiff.internal.rewrite.Rewrite;
import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Nodes;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.Trees;
import java.math.BigInteger;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Computes costly columns only for the rows that a top-N keeps.
 *
 * <pre>
 * Limit(n, Sort(a, Project(a, sha2(s))))   →   Limit(n, Project(a, sha2(s), Sort(a)))
 * </pre>
 *
 * <p>A deterministic column has the same value wherever it is computed, and the columns that the
 * sort needs stay below it. It would be wrong for {@code 1 / x} in ANSI mode or for a UDF, since
 * someone can tell that the other rows were skipped.
 */
public final class DeferColumnsPastTopN implements Rewrite {
  /** One task computes the deferred columns, so they must be few, and far fewer than before. */
  private static final int MOST_ROWS = 10_000;

  private static final int LEAST_REDUCTION = 16;

  /**
   * The heaps now hold the columns' inputs, which may be far larger than their results. A reader of
   * Parquet or ORC holds this many of them anyway.
   */
  private static final int MOST_ROWS_OF_UNKNOWN_WIDTH = 100;

  private static final int MOST_COMPRESSION = 16;
  private static final long MOST_RESULT_BYTES = 1L << 30;

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return Trees.rewriteUp(
        plan,
        node ->
            node.containsPattern(TreePattern.LIMIT()) && node.containsPattern(TreePattern.SORT()),
        DeferColumnsPastTopN::rewrite);
  }

  private static LogicalPlan rewrite(LogicalPlan node) {
    if (!(node instanceof GlobalLimit limit && limit.child() instanceof LocalLimit local)
        || !limit.limitExpr().equals(local.limitExpr())) {
      return node;
    }
    LogicalPlan top = local.child();
    int count = Plans.intValue(limit.limitExpr());
    if (!((top instanceof Project project ? project.child() : top) instanceof Sort sort)
        || !sort.global()
        || UserCode.isIn(top)
        || count > MOST_ROWS
        || count >= SQLConf.get().topKSortFallbackThreshold()) {
      return node;
    }
    ColumnSchedule schedule = ColumnSchedule.of(sort);
    if (schedule == null || !mayHaveRows(schedule.base(), (long) LEAST_REDUCTION * count)) {
      return node;
    }
    List<Expression> output =
        top instanceof Project project
            ? Expressions.upcast(project.projectList())
            : List.copyOf(Plans.output(sort));
    LogicalPlan input = schedule.before(output);
    boolean fixedWidth =
        Plans.output(input).stream().allMatch(column -> UnsafeRow.isFixedLength(column.dataType()));
    boolean small = fixedWidth || fitsTheDriver(input);
    if (!fixedWidth && !holdsLittle(input, count, small)) {
      return node;
    }
    LogicalPlan sorted = Nodes.sort(Scala.list(sort.order()), input);
    List<Expression> inlined = small ? schedule.inline(output) : null;
    // Spark computes a projection just under the limit in the driver, which saves a stage.
    return inlined != null
        ? Nodes.limit(limit.limitExpr(), Nodes.project(inlined, sorted))
        : Nodes.project(output, schedule.after(Nodes.limit(limit.limitExpr(), sorted), output));
  }

  /** Whether a heap of these rows is safe. Only what is read from a file has a known bound. */
  private static boolean holdsLittle(LogicalPlan input, int count, boolean small) {
    List<LogicalPlan> leaves = Scala.list(input.collectLeaves());
    return Plans.output(input).stream()
        .filter(column -> !UnsafeRow.isFixedLength(column.dataType()))
        .allMatch(
            column ->
                leaves.stream()
                    .anyMatch(
                        leaf ->
                            leaf.outputSet().contains(column)
                                && (small
                                    || (count <= MOST_ROWS_OF_UNKNOWN_WIDTH && isColumnar(leaf)))));
  }

  private static boolean isColumnar(LogicalPlan leaf) {
    return leaf instanceof LogicalRelation table
        && table.relation() instanceof HadoopFsRelation files
        && (files.fileFormat() instanceof ParquetFileFormat
            || files.fileFormat() instanceof OrcFileFormat);
  }

  /** Each partition sends its best rows there. */
  private static boolean fitsTheDriver(LogicalPlan plan) {
    double bytes =
        Scala.list(plan.collectLeaves()).stream()
            .mapToDouble(leaf -> leaf.stats().sizeInBytes().doubleValue())
            .sum();
    return bytes * MOST_COMPRESSION <= Math.min(Sessions.maxResultSize(), MOST_RESULT_BYTES);
  }

  private static boolean mayHaveRows(LogicalPlan plan, long rows) {
    return Scala.optional(plan.maxRows()).map(most -> (Long) most >= rows).orElse(true)
        && Plans.estimatedRows(plan).compareTo(BigInteger.valueOf(rows)) >= 0;
  }

  @Override
  public boolean reshapes() {
    return true;
  }
}
