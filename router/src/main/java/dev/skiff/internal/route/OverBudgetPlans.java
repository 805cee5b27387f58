package dev.skiff.internal.route;

import com.google.common.collect.EvictingQueue;
import dev.skiff.internal.plan.Repeats;
import dev.skiff.internal.run.Limits;
import java.util.Collections;
import java.util.Map;
import java.util.Queue;
import java.util.WeakHashMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** The plans of a session that proved too large for the limits they ran under. */
final class OverBudgetPlans {
  private static final int REMEMBERED = 256;
  private static final Map<SparkSession, OverBudgetPlans> SESSIONS =
      Collections.synchronizedMap(new WeakHashMap<>());

  private record Attempt(int shape, int semanticHash, Limits limits) {}

  private final Queue<Attempt> attempts = EvictingQueue.create(REMEMBERED);

  static OverBudgetPlans of(SparkSession session) {
    return SESSIONS.computeIfAbsent(session, key -> new OverBudgetPlans());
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
