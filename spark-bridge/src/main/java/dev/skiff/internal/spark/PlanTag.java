package dev.skiff.internal.spark;

import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;

/** A note that Skiff leaves on a logical plan, to find it again from the physical one. */
public final class PlanTag<T> {
  private final TreeNodeTag<T> tag;

  public PlanTag(String name) {
    tag = new TreeNodeTag<>("skiff." + name);
  }

  public void set(LogicalPlan plan, T value) {
    plan.setTagValue(tag, value);
  }

  public Optional<T> get(LogicalPlan plan) {
    return Scala.optional(plan.getTagValue(tag));
  }

  /** Finds the note on the logical plan from which a physical one was made. */
  public Optional<T> get(SparkPlan plan) {
    if (plan instanceof AdaptiveSparkPlanExec adaptive) {
      return get(adaptive.inputPlan());
    }
    return Scala.optional(plan.logicalLink())
        .flatMap(this::get)
        .or(() -> plan.children().size() == 1 ? get(plan.children().head()) : Optional.empty());
  }
}
