package dev.skiff.internal.planning;

import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.hook.AnalyzerCopy;
import dev.skiff.internal.spark.node.JavaPlan;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.analysis.Analyzer;
import org.apache.spark.sql.catalyst.analysis.CheckAnalysis;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LeafNode;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Offset;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import scala.Function1;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;
import scala.runtime.BoxedUnit;

/**
 * Spark's checks of an analysed plan, which for one more step of a DataFrame need not walk all
 * earlier ones.
 */
final class StepCheck {
  /**
   * These look at commands, at sources and at what is nondeterministic, and so not at a plain step.
   */
  private static final Set<String> NOT_OF_STEPS =
      Set.of(
          "PreWriteCheck",
          "PreReadCheck",
          "HiveOnlyCheck",
          "TableCapabilityCheck",
          "CommandCheck",
          "ViewSyncSchemaToMetaStore");

  private final boolean knowsChecks = CheckedCode.contains(CheckAnalysis.class);
  private final Analyzer original;
  private final Analyzer withoutExtensions;
  private final List<Function1<LogicalPlan, BoxedUnit>> otherChecks;
  private final CteCheck ctes;

  StepCheck(Analyzer original) {
    this.original = original;
    withoutExtensions = AnalyzerCopy.withoutExtendedChecks(original);
    otherChecks = Scala.list(original.extendedCheckRules());
    otherChecks.removeIf(
        check ->
            CheckedCode.contains(check.getClass())
                && NOT_OF_STEPS.contains(Gates.shortName(check.getClass().getName())));
    ctes =
        new CteCheck(
            original, otherChecks.stream().allMatch(check -> CheckedCode.isOwn(check.getClass())));
  }

  /**
   * Marks the plan as analysed, or throws. {@code narrow} is the same, or lacks columns that only
   * pass through.
   */
  void check(LogicalPlan plan, LogicalPlan narrow, Mode mode) {
    if (!knowsChecks) {
      original.checkAnalysis(plan);
      return;
    } else if (!isPlainStep(narrow)) {
      ctes.check(plan, mode);
      return;
    }
    withoutExtensions.checkAnalysis(alone(narrow));
    if (mode == Mode.CHECKING) {
      checkWhole(plan);
    } else {
      otherChecks.forEach(check -> check.apply(plan));
      plan.setAnalyzed();
    }
  }

  private void checkWhole(LogicalPlan plan) {
    try {
      original.checkAnalysis(plan);
    } catch (Exception e) {
      otherChecks.forEach(check -> check.apply(plan));
      throw new RuleLoop.Difference("Quick planning would accept\n" + plan, e);
    }
  }

  private static boolean isPlainStep(LogicalPlan node) {
    if (node.analyzed()) {
      // A limit is checked together with an offset below it, which inlining a CTE can put there.
      return !(node instanceof Offset)
          && !node.containsPattern(TreePattern.CTE())
          && !node.isStreaming();
    }
    return (node instanceof Project
            || node instanceof Filter
            || node instanceof Aggregate
            || node instanceof Sort
            || node instanceof GlobalLimit
            || node instanceof LocalLimit
            || node instanceof Window
            || node instanceof SubqueryAlias
            || (node instanceof View view && view.isTempView()))
        && node.resolved()
        && node.expressions()
            .forall(each -> each.deterministic() && !Expressions.containsSubquery(each))
        && isPlainStep(node.children().head());
  }

  private static LogicalPlan alone(LogicalPlan node) {
    if (!node.analyzed()) {
      return node.mapChildren(StepCheck::alone);
    }
    LogicalPlan columns = new Columns(node.output());
    columns.setAnalyzed();
    return columns;
  }

  /** Stands for the steps that have passed already. Spark is not to look into its columns again. */
  public static final class Columns extends JavaPlan implements LeafNode {
    private final Seq<Attribute> output;

    Columns(Seq<Attribute> output) {
      this.output = output;
    }

    @Override
    public Seq<Attribute> output() {
      return output;
    }

    @Override
    public Statistics computeStats() {
      return LeafNode.super.computeStats();
    }

    @Override
    public AttributeSet producedAttributes() {
      return outputSet();
    }

    @Override
    public LogicalPlan withNewChildrenInternal(IndexedSeq<LogicalPlan> children) {
      return this;
    }

    @Override
    public List<Object> arguments() {
      return List.of();
    }
  }
}
