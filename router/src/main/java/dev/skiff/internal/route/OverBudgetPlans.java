package dev.skiff.internal.route;

import com.google.common.collect.EvictingQueue;
import dev.skiff.internal.plan.Repeats;
import dev.skiff.internal.run.Limits;
import dev.skiff.internal.run.Memory;
import dev.skiff.internal.spark.state.ApplicationScope;
import dev.skiff.internal.spark.state.SessionScope;
import java.util.Queue;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * The plans of a session that proved too large for the limits they ran under. One that shared the
 * memory with others is tried again once they hold less.
 */
final class OverBudgetPlans {
  private static final int REMEMBERED = 256;

  /** {@code othersBytes} is the memory that frames and other queries held at the time. */
  private record Attempt(int shape, int semanticHash, Limits limits, long othersBytes) {}

  private final Memory memory;
  private final Queue<Attempt> attempts = EvictingQueue.create(REMEMBERED);

  private OverBudgetPlans(Memory memory) {
    this.memory = memory;
  }

  static OverBudgetPlans of(SparkSession session) {
    return SessionScope.of(session)
        .part(
            OverBudgetPlans.class,
            () -> new OverBudgetPlans(Memory.of(ApplicationScope.of(session))));
  }

  synchronized void add(LogicalPlan plan, Limits limits, boolean forMemory) {
    attempts.add(
        new Attempt(
            Repeats.shape(plan),
            plan.semanticHash(),
            limits,
            forMemory ? memory.pinned() : Long.MIN_VALUE));
  }

  synchronized boolean contains(LogicalPlan plan, Limits limits) {
    if (attempts.isEmpty()) {
      return false;
    }
    // The shape spares most plans the cost of the semantic hash.
    int shape = Repeats.shape(plan);
    return attempts.stream()
        .anyMatch(
            attempt ->
                attempt.shape() == shape
                    && attempt.limits().equals(limits)
                    && attempt.othersBytes() <= memory.pinned()
                    && attempt.semanticHash() == plan.semanticHash());
  }
}
