package dev.skiff.internal.planning;

import dev.skiff.internal.spark.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/**
 * Computes a chain of projections over local rows in one pass. Spark's batch computes only the
 * lowest one in each iteration, and walks the whole chain above it to do so.
 *
 * <pre>
 * Project(c = b * 2) over Project(b = a + 1) over LocalRelation(a: 1)   →   LocalRelation(c: 4)
 * </pre>
 *
 * <p>Spark's own rule computes each step. Once the batch has run, its other rules have nothing to
 * do while the number of rows stays the same, so this is the plan that Spark would reach. It would
 * be wrong with a second leaf, as in a join or a subquery, whose steps would fall behind.
 *
 * @param plan the plan that Spark's batch would have made
 * @param iterations how many of the batch's iterations that would have taken
 */
record LocalChain(LogicalPlan plan, int iterations) {
  private static final int LEAST_STEPS = 4;

  /** {@code convert} is Spark's rule, which still computes each step. */
  static Optional<LocalChain> advance(LogicalPlan plan, Rule<LogicalPlan> convert, int most) {
    List<LogicalPlan> above = new ArrayList<>();
    LogicalPlan below = plan;
    for (; below.children().size() == 1; below = below.children().head()) {
      above.add(0, below);
    }
    if (above.size() < LEAST_STEPS
        || !(below instanceof LocalRelation rows)
        || rows.data().isEmpty()
        || plan.containsPattern(TreePattern.PLAN_EXPRESSION())) {
      return Optional.empty();
    }
    int done = 0;
    while (done < Math.min(most, above.size())
        && above.get(done) instanceof Project step
        && convert.apply(Trees.withChild(step, below)) instanceof LocalRelation computed) {
      below = computed;
      done++;
    }
    if (done == 0) {
      return Optional.empty();
    }
    for (LogicalPlan node : above.subList(done, above.size())) {
      below = Trees.withChild(node, below);
    }
    return Optional.of(new LocalChain(below, done));
  }
}
