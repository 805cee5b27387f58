package dev.skiff.internal.route;

import dev.skiff.internal.analysis.InputOrder;
import dev.skiff.internal.spark.Nodes;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.hook.LastStage;
import dev.skiff.internal.spark.hook.StockPlan;
import dev.skiff.internal.spark.source.CachedTable;
import dev.skiff.internal.spark.source.FileListing;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CoalesceExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.jspecify.annotations.Nullable;

/**
 * What a DataFrame's first action has left for a later one whose sources have changed meanwhile.
 * Spark would read its own shuffle files again, and so neither see the change nor fail on it. While
 * the sources stay as they are, every action computes its rows.
 */
final class FirstAction {
  private final SparkSession session;
  private final LogicalPlan plan;
  private final boolean callsUserCode;
  private final Supplier<LastStage> lastStage;
  private @Nullable Instant read;
  private @Nullable SparkPlan ran;
  private @Nullable Supplier<SparkPlan> rows;

  FirstAction(
      SparkSession session,
      LogicalPlan plan,
      boolean callsUserCode,
      Supplier<LastStage> lastStage) {
    this.session = session;
    this.plan = plan;
    this.callsUserCode = callsUserCode;
    this.lastStage = lastStage;
  }

  synchronized void computed(Instant started, Iterable<InternalRow> all, long bytes) {
    if (isFirst(started)) {
      HeldResult held = HeldResult.of(session, plan, all, bytes);
      rows = () -> new CoalesceExec(1, Nodes.literalScan(plan.output(), held.get()));
    }
  }

  /** Takes a result whose rows Spark's broadcasts hold. */
  synchronized void computed(Instant started, SparkPlan all) {
    if (isFirst(started)) {
      rows = () -> all;
    }
  }

  synchronized void runs(SparkPlan sparks) {
    if (isFirst(Instant.now())) {
      ran = sparks;
    }
  }

  private boolean isFirst(Instant started) {
    boolean first =
        read == null
            && (callsUserCode || Trees.exists(plan, FirstAction::isStored))
            && !InputOrder.hasSourcePartitions(
                plan instanceof GlobalLimit ? plan.children().head() : plan);
    read = first ? started : read;
    return first;
  }

  /** Returns the plan that gives what Spark's next action would, if the engine would not. */
  synchronized Optional<SparkPlan> replay() {
    Instant since = read;
    if (since == null || !Trees.exists(plan, node -> hasChanged(node, since))) {
      return Optional.empty();
    } else if (ran != null) {
      return Optional.of(ran);
    }
    return Optional.ofNullable(rows)
        .filter(
            held -> lastStage.get().sources().stream().noneMatch(node -> hasChanged(node, since)))
        .map(Supplier::get);
  }

  /**
   * As {@link #replay}, in the partitions of Spark's plan. Where the rows cannot be put into those,
   * a source that only may have changed is read again.
   */
  synchronized Optional<SparkPlan> replayInPartitions() {
    Optional<SparkPlan> result = replay();
    if (result.isEmpty() || ran != null) {
      return result;
    }
    LastStage stage = lastStage.get();
    Instant since = Objects.requireNonNull(read);
    if (!stage.canBeArranged()
        && !callsUserCode
        && !Trees.exists(plan, node -> showsChange(node, since))) {
      return Optional.empty();
    }
    return stage
        .arrangement()
        .map(
            arrange -> {
              LogicalPlan served = plan.clone();
              Router.SERVED.set(served, arrange.apply(result.get()));
              return StockPlan.of(session, served);
            })
        .or(() -> result);
  }

  /** Whether a source is known to have changed. */
  static boolean showsChange(LogicalPlan node, Instant since) {
    return CachedTable.isUnbuilt(node)
        || (node instanceof LogicalRelation table
            && table.relation() instanceof HadoopFsRelation files
            && FileListing.showsChanges(files)
            && FileListing.mayHaveChangedSince(files, since));
  }

  private static boolean isStored(LogicalPlan node) {
    return node instanceof LogicalRelation
        || node instanceof HiveTableRelation
        || node instanceof InMemoryRelation;
  }

  /** Only local files can tell that they have not, and only if no code of the user's reads them. */
  private boolean hasChanged(LogicalPlan node, Instant since) {
    return callsUserCode
        || node instanceof HiveTableRelation
        || CachedTable.isUnbuilt(node)
        || (node instanceof LogicalRelation table
            && (!(table.relation() instanceof HadoopFsRelation files)
                || FileListing.mayHaveChangedSince(files, since)));
  }
}
