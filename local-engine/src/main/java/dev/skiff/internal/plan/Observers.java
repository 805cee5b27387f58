package dev.skiff.internal.plan;

import dev.skiff.internal.analysis.InputOrder;
import dev.skiff.internal.analysis.UserCode;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.node.RowPlan;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionWithRandomSeed;
import org.apache.spark.sql.catalyst.expressions.MonotonicallyIncreasingID;
import org.apache.spark.sql.catalyst.expressions.SparkPartitionID;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.AttachDistributedSequence;
import org.apache.spark.sql.catalyst.plans.logical.CollectMetrics;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.Sample;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.TypedFilter;

/**
 * Refuses a plan in which something could tell the engine from Spark's tasks: a value that depends
 * on partitions which only Spark's physical plan decides, or the user's code.
 */
final class Observers {
  private static final long DEFAULT_MAX_RESULT_SIZE = 1 << 30;

  private Observers() {}

  /** Refuses a node's seeded randomness, generated ids and file names unless they are Spark's. */
  static void checkValues(LogicalPlan node, Expression expression, boolean overFiles) {
    Trees.forEach(
        expression,
        part -> {
          if (part instanceof ExpressionWithRandomSeed
              || part instanceof SparkPartitionID
              || part instanceof MonotonicallyIncreasingID) {
            requireKnownPartitions(node, part.prettyName() + "()");
          } else if (!overFiles && PipelinePlanner.namesFile(part)) {
            throw new Refusal(
                Reason.Code.PARTITION_DEPENDENT,
                part.prettyName() + "() runs locally only directly over a scan of files");
          }
        });
  }

  static void requireKnownPartitions(LogicalPlan node, String what) {
    if (!InputOrder.isNarrow(node) || !InputOrder.hasKnownPartitions(node)) {
      throw new Refusal(
          Reason.Code.PARTITION_DEPENDENT,
          what
              + " depends on the partitions that Spark plans here; apply it before any shuffle, join or union, or after a cache()");
    }
  }

  /**
   * The user's code runs locally only in a plan that is one pass over one source. Only then does
   * each action call it once for each row, in that row's partition. Such a plan also holds nothing
   * but its result, and so never has to give up once the code has run.
   */
  static void checkUserCode(SparkSession session, LogicalPlan plan) {
    boolean limited = plan instanceof GlobalLimit;
    LogicalPlan stage = limited ? plan.children().head() : plan;
    if (!InputOrder.hasSourcePartitions(stage)
        || Trees.exists(
            stage,
            node ->
                node instanceof Sort
                    || (node instanceof AttachDistributedSequence
                        && UserCode.mayHaveEffectsIn(node))
                    || !Plans.subqueryPlans(node).isEmpty())
        || (limited && Trees.exists(stage, Observers::changesRowCount))
        || Sessions.retriesTasks(session)
        || Sessions.maxResultSize() < DEFAULT_MAX_RESULT_SIZE) {
      throw Refusal.userCode();
    }
  }

  /**
   * Metrics are computed locally only if Spark passes each row through their operator exactly once.
   * A limit stops early, a sort samples its input, and adaptive execution drops an empty stage.
   */
  static void checkMetrics(LogicalPlan above, CollectMetrics observer) {
    if (above == observer) {
      return;
    }
    boolean readsAllOnce =
        above instanceof Project
            || above instanceof Filter
            || above instanceof Generate
            || above instanceof RowPlan
            || above instanceof CollectMetrics
            || (above instanceof Sort sort && !sort.global())
            || (above instanceof Repartition merge && !merge.shuffle())
            || (above instanceof Aggregate aggregate && aggregate.groupingExpressions().isEmpty());
    if (!readsAllOnce) {
      throw Refusal.observed();
    }
    checkMetrics(above.children().head(), observer);
  }

  private static boolean changesRowCount(LogicalPlan node) {
    return node instanceof Filter
        || node instanceof TypedFilter
        || node instanceof Sample
        || node instanceof Generate
        || node instanceof Expand;
  }
}
