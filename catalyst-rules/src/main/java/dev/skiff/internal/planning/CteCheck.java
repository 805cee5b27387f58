package dev.skiff.internal.planning;

import dev.skiff.internal.spark.Interrupts;
import org.apache.spark.sql.catalyst.analysis.Analyzer;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Offset;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/**
 * Spark's checks of a plan with CTEs, run on each definition once. Spark first copies a definition
 * to each of its uses, with new ids, and so checks again every view that it reads.
 *
 * <p>Most checks see one operator and the columns of its inputs, which a reference to a CTE has
 * too. A plan with anything that is checked across operators is inlined as usual: an offset under a
 * limit, a correlated subquery, what is nondeterministic, recursion and {@code observe}.
 */
final class CteCheck {
  private final Analyzer original;
  private final boolean allKnown;

  /** Unless {@code allKnown}, another extension has a check, which must see the inlined plan. */
  CteCheck(Analyzer original, boolean allKnown) {
    this.original = original;
    this.allKnown = allKnown;
  }

  /** Marks the plan as analysed, or throws Spark's error. */
  void check(LogicalPlan plan, Mode mode) {
    if (mode != Mode.CHECKING && passesAsItIs(plan)) {
      return;
    }
    try {
      original.checkAnalysis(plan);
    } catch (Exception e) {
      if (mode == Mode.CHECKING && passesAsItIs(plan)) {
        throw new RuleLoop.Difference("Quick planning would accept\n" + plan, e);
      }
      throw e;
    }
  }

  private boolean passesAsItIs(LogicalPlan plan) {
    if (!allKnown
        || !plan.containsPattern(TreePattern.CTE())
        || plan.containsPattern(TreePattern.OUTER_REFERENCE())
        || !plan.resolved()
        || !plan.deterministic()) {
      return false;
    }
    PlanContents whole = new PlanContents(plan, Phase.OPTIMIZER);
    if (!whole.isCommon() || whole.anyOperator(Offset.class::isInstance)) {
      return false;
    }
    try {
      // Spark inlines nothing below this node.
      original.checkAnalysis(new Subquery(plan, false));
      return true;
    } catch (Exception e) {
      Interrupts.throwIfInterrupted();
      return false;
    }
  }
}
