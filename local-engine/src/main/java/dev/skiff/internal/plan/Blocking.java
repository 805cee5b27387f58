package dev.skiff.internal.plan;

import com.google.common.collect.Iterables;
import dev.skiff.internal.analysis.UserCode;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.node.Report;
import dev.skiff.internal.spark.source.FileListing;
import dev.skiff.internal.spark.source.FileSource;
import dev.skiff.internal.spark.task.Lineage;
import dev.skiff.internal.udf.python.guard.PythonGuard;
import org.apache.spark.sql.catalyst.plans.logical.CommandResult;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ObjectConsumer;
import org.apache.spark.sql.catalyst.plans.logical.ObjectProducer;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.catalyst.plans.logical.UnionLoopRef;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.streaming.sources.MemoryPlan;

/** Recognises plans whose run may go for long without a checkpoint, and so must be detached. */
final class Blocking {
  private Blocking() {}

  /** Whether a plan calls the user's code, borrows an operator, or reads from another machine. */
  static boolean isIn(LogicalPlan plan, boolean localMaster) {
    if (plan.children().isEmpty()) {
      return !isAtHand(plan, localMaster);
    }
    if (UserCode.isIn(plan) || BorrowPlanner.isBorrowed(plan)) {
      return true;
    }
    for (LogicalPlan input : Iterables.concat(Trees.children(plan), Plans.subqueryPlans(plan))) {
      if (isIn(input, localMaster)) {
        return true;
      }
    }
    return false;
  }

  /** Whether running a plan twice would call the user's code twice. */
  static boolean runsUserCode(LogicalPlan plan) {
    return Trees.exists(
        plan,
        node ->
            UserCode.isIn(node)
                || node instanceof ObjectConsumer
                || node instanceof ObjectProducer
                || node instanceof PythonGuard
                || (node instanceof LogicalRDD rows
                    && !(rows.rdd() instanceof Lineage.LiteralRows)));
  }

  private static boolean isAtHand(LogicalPlan leaf, boolean localMaster) {
    if (leaf instanceof LogicalRelation table) {
      return table.relation() instanceof HadoopFsRelation files
          && FileSource.isSparksOwn(files)
          && FileListing.isLocal(files);
    }
    return leaf instanceof LocalRelation
        || leaf instanceof CommandResult
        || leaf instanceof MemoryPlan
        || leaf instanceof OneRowRelation
        || leaf instanceof Report
        || leaf instanceof Range
        || leaf instanceof UnionLoopRef
        || (leaf instanceof InMemoryRelation && localMaster)
        || (leaf instanceof LogicalRDD rows && rows.rdd() instanceof Lineage.LiteralRows);
  }
}
