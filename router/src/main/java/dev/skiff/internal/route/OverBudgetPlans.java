package dev.skiff.internal.route;

import com.google.common.collect.EvictingQueue;
import dev.skiff.internal.plan.Repeats;
import dev.skiff.internal.run.Limits;
import dev.skiff.internal.spark.state.SessionScope;
import java.util.Queue;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** The plans of a session that proved too large for the limits they ran under. */
final class OverBudgetPlans {
  private static final int REMEMBERED = 256;

  private record Attempt(int shape, int semanticHash, Limits limits) {}

  private final Queue<Attempt> attempts = EvictingQueue.create(REMEMBERED);

  static OverBudgetPlans of(SparkSession session) {
    return SessionScope.of(session).part(OverBudgetPlans.class, OverBudgetPlans::new);
  }

  synchronized void add(LogicalPlan plan, Limits limits) {
    attempts.add(new Attempt(Repeats.shape(plan), plan.semanticHash(), limits));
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
                    && attempt.semanticHash() == plan.semanticHash());
  }
}
