package dev.skiff.internal.rewrite;

import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** A transformation of an optimised plan. Users know it by the name of its class. */
interface Rewrite {
  /** Returns the same object if nothing matches, as it must for a plan that it has produced. */
  LogicalPlan apply(LogicalPlan plan);

  /** Whether it changes operators, and not only the expressions inside them. */
  default boolean reshapes() {
    return false;
  }
}
