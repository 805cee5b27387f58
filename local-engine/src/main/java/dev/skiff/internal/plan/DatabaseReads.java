package dev.skiff.internal.plan;

import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.source.ExternalTables;
import java.util.HashSet;
import java.util.Set;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.sources.BaseRelation;

/**
 * Decides whether the engine would send a plan's databases the queries that Spark would, as often.
 * A database does not say how much it has, and a run that gave up would query it twice. So no
 * operator may hold its rows until an aggregate or a limit has reduced them.
 */
final class DatabaseReads {
  /** What becomes of a node's rows. */
  private enum Use {
    PASSED,
    LIMITED,
    HELD
  }

  private final Set<BaseRelation> seen = new HashSet<>();

  private DatabaseReads() {}

  static boolean areSparks(LogicalPlan root) {
    return new DatabaseReads().allows(root, Use.PASSED);
  }

  private boolean allows(LogicalPlan node, Use use) {
    if (ExternalTables.isJdbc(node)) {
      // Spark's plan decides whether two reads of one table share a query.
      return use != Use.HELD && seen.add(((LogicalRelation) node).relation());
    }
    Use below = useOfInput(node, use);
    return Trees.children(node).stream().allMatch(child -> allows(child, below));
  }

  private static Use useOfInput(LogicalPlan node, Use use) {
    if (node instanceof GlobalLimit) {
      return Use.LIMITED;
    } else if (node instanceof Project || node instanceof LocalLimit) {
      return use;
    } else if (node instanceof Aggregate
        || (node instanceof Sort sort && sort.global() && use == Use.LIMITED)) {
      return Use.PASSED;
    }
    boolean passes =
        node instanceof Filter
            // Under a limit, Spark queries further branches several at a time.
            || (node instanceof Union && use != Use.LIMITED)
            || node instanceof Expand
            || node instanceof Generate;
    return passes && use != Use.HELD ? Use.PASSED : Use.HELD;
  }
}
