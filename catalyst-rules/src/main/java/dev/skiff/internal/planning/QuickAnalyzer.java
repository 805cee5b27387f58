package dev.skiff.internal.planning;

import dev.skiff.internal.spark.Interrupts;
import dev.skiff.internal.spark.hook.AnalyzerCopy;
import java.util.Optional;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.analysis.AnalysisContext;
import org.apache.spark.sql.catalyst.analysis.Analyzer;
import org.apache.spark.sql.catalyst.plans.logical.AnalysisHelper$;
import org.apache.spark.sql.catalyst.plans.logical.DeserializeToObject;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.RuleExecutor;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * A session's analyzer, with a quicker loop. Whatever fails there is analysed again by the
 * original.
 */
public final class QuickAnalyzer extends AnalyzerCopy {
  private SQLConf sessionSettings;
  private StepCheck steps;
  private volatile @Nullable Kept kept;

  /**
   * Spark makes some rules anew for each plan, and each then looks up its logger. Two settings
   * decide which.
   */
  private record Kept(boolean ansi, int iterations, Seq<RuleExecutor<LogicalPlan>.Batch> batches) {}

  @SuppressWarnings("NullAway.Init")
  private QuickAnalyzer() {}

  static QuickAnalyzer of(Analyzer original, SQLConf settings) {
    QuickAnalyzer copy = AnalyzerCopy.of(original, QuickAnalyzer.class);
    copy.sessionSettings = settings;
    copy.steps = new StepCheck(original);
    return copy;
  }

  /** From Spark 4.2 on, the original makes its own session's settings the current ones. */
  private Mode mode() {
    return SQLConf.get() == sessionSettings ? Mode.orSpark(sessionSettings) : Mode.SPARK;
  }

  @Override
  public LogicalPlan executeAndCheck(LogicalPlan plan, QueryPlanningTracker tracker) {
    Mode mode = plan.analyzed() ? Mode.SPARK : mode();
    // A command or a source may act as it is resolved, and must not do so twice.
    if (mode == Mode.SPARK || !new Census(plan, true).isCommon()) {
      return original().executeAndCheck(plan, tracker);
    }
    try {
      return AnalysisHelper$.MODULE$.markInAnalyzer(
          () ->
              QueryPlanningTracker.withTracker(
                  tracker,
                  () ->
                      AnalysisContext.withNewAnalysisContext(
                          () -> {
                            LogicalPlan analysed =
                                new RuleLoop(plan, true, mode).run(keptBatches());
                            steps.check(analysed, mode);
                            return analysed;
                          })));
    } catch (Exception | StackOverflowError failure) {
      Interrupts.throwIfInterrupted();
      LogicalPlan analysed = original().executeAndCheck(plan, tracker);
      if (mode == Mode.CHECKING && failure instanceof Exception) {
        throw new RuleLoop.Difference("Only quick planning fails on\n" + plan, failure);
      }
      return analysed;
    }
  }

  /** Spark calls this for a subquery and for a view, below {@link #executeAndCheck}. */
  @Override
  protected LogicalPlan executeInContext(LogicalPlan plan) {
    return new RuleLoop(plan, true, Mode.orSpark(sessionSettings)).run(keptBatches());
  }

  @Override
  public LogicalPlan execute(LogicalPlan plan) {
    Optional<LogicalPlan> decoder =
        mode() == Mode.SPARK ? Optional.empty() : RowDecoder.resolve(plan);
    return decoder.isPresent() ? decoder.get() : original().execute(plan);
  }

  @Override
  public void checkAnalysis(LogicalPlan plan) {
    if (!(plan instanceof DeserializeToObject decoding
        && decoding.deserializer() instanceof RowDecoder)) {
      original().checkAnalysis(plan);
    }
  }

  private Seq<RuleExecutor<LogicalPlan>.Batch> keptBatches() {
    SQLConf conf = SQLConf.get();
    boolean ansi = conf.ansiEnabled();
    int iterations = conf.analyzerMaxIterations();
    Kept known = kept;
    if (known == null || known.ansi() != ansi || known.iterations() != iterations) {
      known = new Kept(ansi, iterations, batches());
      kept = known;
    }
    return known.batches();
  }
}
