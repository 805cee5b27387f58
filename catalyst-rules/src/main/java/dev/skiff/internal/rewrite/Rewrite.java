package dev.skiff.internal.rewrite;

import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** A transformation of an optimised plan. Users know it by the name of its class. */
public interface Rewrite {
  /** Returns the same object if nothing matches, as it must for a plan that it has produced. */
  LogicalPlan apply(LogicalPlan plan);

  /** As {@link #apply(LogicalPlan)}, with lines for {@code explain} on the side. */
  default LogicalPlan apply(LogicalPlan plan, Consumer<String> notes) {
    return apply(plan);
  }

  /** Whether it changes operators, and not only the expressions inside them. */
  default boolean reshapes() {
    return movesRows();
  }

  /** Whether rows may end up in other partitions, or in another order, than without it. */
  default boolean movesRows() {
    return false;
  }
}
