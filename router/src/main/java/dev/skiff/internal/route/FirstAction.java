package dev.skiff.internal.route;

import com.google.common.collect.Lists;
import dev.skiff.internal.analysis.InputOrder;
import dev.skiff.internal.spark.Nodes;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.Values;
import dev.skiff.internal.spark.hook.LastStage;
import dev.skiff.internal.spark.source.FileListing;
import java.lang.ref.SoftReference;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CoalesceExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.jspecify.annotations.Nullable;

/**
 * What a DataFrame's first action has left for a later one whose sources have changed meanwhile.
 * Spark would read its own shuffle files again, and so neither see the change nor fail on it. While
 * the sources stay as they are, every action computes its rows.
 */
final class FirstAction {
  private final LogicalPlan plan;
  private final boolean callsUserCode;
  private final Supplier<LastStage> lastStage;
  private @Nullable Instant read;
  private @Nullable SparkPlan ran;
  private SoftReference<Iterable<InternalRow>> rows = new SoftReference<>(null);

  FirstAction(LogicalPlan plan, boolean callsUserCode, Supplier<LastStage> lastStage) {
    this.plan = plan;
    this.callsUserCode = callsUserCode;
    this.lastStage = lastStage;
  }

  synchronized void computed(Instant started, Iterable<InternalRow> all) {
    if (isFirst(started)) {
      rows = new SoftReference<>(all);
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
    return Optional.ofNullable(rows.get())
        .filter(
            kept -> lastStage.get().sources().stream().noneMatch(node -> hasChanged(node, since)))
        .map(this::asPlan);
  }

  private SparkPlan asPlan(Iterable<InternalRow> kept) {
    UnaryOperator<InternalRow> packer =
        Values.packer(Lists.transform(Plans.output(plan), Attribute::dataType));
    List<InternalRow> copies = new ArrayList<>();
    kept.forEach(row -> copies.add(packer.apply(row).copy()));
    return new CoalesceExec(1, Nodes.literalScan(plan.output(), copies));
  }

  /** Only local files can tell that they have not, and only if no code of the user's reads them. */
  private boolean hasChanged(LogicalPlan node, Instant since) {
    return callsUserCode
        || node instanceof HiveTableRelation
        || (node instanceof LogicalRelation table
            && (!(table.relation() instanceof HadoopFsRelation files)
                || FileListing.mayHaveChangedSince(files, since)));
  }
}
