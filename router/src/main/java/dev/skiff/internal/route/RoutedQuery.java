package dev.skiff.internal.route;

import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import dev.skiff.internal.history.Entry;
import dev.skiff.internal.history.History;
import dev.skiff.internal.history.Query;
import dev.skiff.internal.history.Timekeeper;
import dev.skiff.internal.plan.LocalPlan;
import dev.skiff.internal.plan.Outline;
import dev.skiff.internal.plan.Partitions;
import dev.skiff.internal.plan.Reason;
import dev.skiff.internal.run.Foreground;
import dev.skiff.internal.run.GiveUp;
import dev.skiff.internal.run.Limits;
import dev.skiff.internal.setting.Switches;
import dev.skiff.internal.sink.RowSink;
import dev.skiff.internal.sink.Sink;
import dev.skiff.internal.spark.Interrupts;
import dev.skiff.internal.spark.Redaction;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.hook.StockPlan;
import dev.skiff.internal.spark.state.ApplicationScope;
import dev.skiff.internal.spark.task.Cancellation;
import dev.skiff.internal.spark.task.Executions;
import dev.skiff.internal.spark.task.ExecutorClassPath;
import dev.skiff.internal.spark.ui.ShownOperator;
import dev.skiff.internal.spark.ui.SqlTab;
import dev.skiff.internal.verify.Verifier;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.collection.immutable.Seq;

/** A query that was routed to the local engine, with the stock plan to fall back on. */
final class RoutedQuery {
  private static final Logger LOG = LoggerFactory.getLogger(RoutedQuery.class);

  /** Above this, holding the rows of one stage costs more than Spark's tasks, which stream them. */
  private static final long HELD_BYTES = 4 << 20;

  private final SparkSession session;
  private final LogicalPlan plan;
  private final LocalPlan local;
  private final Query query;
  private final Supplier<SparkPlan> stock;
  private volatile boolean gaveUp;
  private volatile boolean hasRun;
  private volatile @Nullable ShownOperator explained;

  RoutedQuery(SparkSession session, LogicalPlan plan, LocalPlan local, Query query) {
    this.session = session;
    this.plan = plan;
    this.local = local;
    this.query = query;
    stock = Suppliers.memoize(() -> StockPlan.of(session, plan));
  }

  /** Returns the rows, or else what {@code onSpark} makes of the stock plan. */
  Iterator<InternalRow> rows(
      SparkPlan node,
      Sink<? extends Iterable<InternalRow>> sink,
      Function<SparkPlan, Iterator<InternalRow>> onSpark) {
    boolean verify = query.isRecorded() && Verifier.isOn(session);
    // A difference is thrown outside the run, where it would be taken for a reason to fall back.
    Supplier<Iterator<InternalRow>> result =
        run(
            (limits, cancellation) -> {
              Iterable<InternalRow> rows = local.rows(limits, sink, cancellation);
              return () -> {
                SqlTab.show(session, node, ShownPlan.of(session, local.outline()));
                if (verify) {
                  new Verifier(session, plan, query.text())
                      .check(node, rows, sink instanceof RowSink part ? part : RowSink.ALL);
                }
                return rows.iterator();
              };
            },
            () -> Suppliers.ofInstance(onSpark.apply(stock.get())));
    return result.get();
  }

  Outline outline() {
    return local.outline();
  }

  /**
   * Returns the operators for {@code explain}, as the same objects until the next run. Each action
   * describes its plan before it starts, and is spared that: the SQL tab gets them afterwards.
   */
  synchronized List<ShownOperator> explained() {
    if (Executions.current(session)
        .filter(action -> !(action.logical() instanceof Command))
        .isPresent()) {
      return List.of();
    }
    explained = explained != null ? explained : ShownPlan.of(session, outline()).get();
    return List.of(explained);
  }

  /** Returns the rows in their partitions, computed now unless Spark's tasks are to stream them. */
  RDD<InternalRow> rdd() {
    if (gaveUp) {
      return stock.get().execute();
    }
    Optional<Reason> reason = whySparksRdd();
    if (reason.isPresent() && Switches.enabled(Sessions.conf(session))) {
      Entry entry = query.onSpark(session, reason.get());
      History.add(session, entry);
      return Timekeeper.of(session).follow(stock.get().execute(), entry);
    }
    return run(
        (limits, cancellation) -> {
          RDD<InternalRow> rows = local.rdd(limits, cancellation, 0);
          // A table format's writer takes this path.
          LocalWrites.admit(session);
          return rows;
        },
        () -> stock.get().execute());
  }

  private Optional<Reason> whySparksRdd() {
    if (ExecutorClassPath.lacksSkiff()) {
      return Optional.of(Refusals.executorsLackSkiff(Reason.Code.RDD_REQUESTED).reason());
    } else if (!LocalSettings.writes(Sessions.conf(session))
        && LocalSettings.enabled(session)
        && Executions.isWithinCommand(session)) {
      return Optional.of(Refusals.writesAreOff().reason());
    }
    boolean lazy = local.runsUserCode() && !Executions.isWithinCommand(session);
    return isOneStage() && (lazy || isLarge())
        ? Optional.of(
            new Reason(
                Reason.Code.RDD_REQUESTED,
                "the plan is one stage"
                    + (lazy
                        ? " with code that runs only when its rows are read"
                        : " over " + Sessions.formatBytes(HELD_BYTES))
                    + ", so Spark's tasks stream the same rows"))
        : Optional.empty();
  }

  private boolean isOneStage() {
    return Partitions.isOneStage(plan) && local.isSparksLayout();
  }

  boolean callsUserCodeInOneStage() {
    return isOneStage() && local.runsUserCode();
  }

  private boolean isLarge() {
    return query.estimatedBytes() > HELD_BYTES;
  }

  /**
   * Computes the rows of a write before the command starts, as Spark runs the stages below one. A
   * failure there then leaves the old files. Returns nothing if Spark's own operators are to give
   * the rows.
   */
  Optional<RDD<InternalRow>> rddToWrite() {
    if (isOneStage() && isLarge() && !local.runsUserCode()) {
      LocalWrites.admit(session);
      Entry entry = query.local(session);
      History.add(session, entry);
      Timekeeper.of(session).followExecution(entry);
      return Optional.empty();
    }
    return run(
        (limits, cancellation) -> {
          // Without any partition, a writer would start a job of its own for the empty file.
          RDD<InternalRow> rows = local.rdd(limits, cancellation, 1);
          LocalWrites.admit(session);
          return Optional.of(rows);
        },
        Optional::empty);
  }

  OptionalLong computedBytes() {
    return gaveUp || whySparksRdd().isPresent()
        ? OptionalLong.empty()
        : OptionalLong.of(query.estimatedBytes());
  }

  /** Returns what holds of the partitions of {@link #rdd}, whoever computes them. */
  Partitioning partitioning() {
    return isOneStage() && computedBytes().isEmpty()
        ? stock.get().outputPartitioning()
        : local.partitioning();
  }

  Seq<SortOrder> ordering() {
    return plan.outputOrdering();
  }

  private <T> T run(BiFunction<Limits, Cancellation, T> locally, Supplier<T> onSpark) {
    SQLConf conf = Sessions.conf(session);
    // The DataFrame keeps its plan, but the switches may have changed since its last action.
    if (!Switches.enabled(conf) || session.sparkContext().isStopped()) {
      return onSpark.get();
    }
    Limits limits = LocalSettings.limits(session);
    boolean strict = Switches.strict(conf);
    Entry entry = query.local(session);
    long started = System.nanoTime();
    try {
      if (!LocalSettings.enabled(session)) {
        entry = query.onSpark(session, Refusals.engineIsOff().reason());
      } else if (OverBudgetPlans.of(session).contains(plan, limits)) {
        entry = query.onSpark(session, Refusals.gaveUpBefore().reason());
      } else {
        try (Cancellation cancellation = Cancellation.watch(session)) {
          try {
            gaveUp = false;
            return Foreground.of(ApplicationScope.of(session))
                .during(() -> locally.apply(limits, cancellation));
          } catch (Exception // Scala throws checked exceptions undeclared.
              | AssertionError
              | LinkageError
              | StackOverflowError
              | OutOfMemoryError e) {
            cancellation.throwIfRequested();
            Interrupts.throwIfInterrupted();
            entry = entry.fellBack(reason(e, limits, strict));
          }
          // Spark has no job to cancel while it plans.
          var unused = stock.get();
          cancellation.throwIfRequested();
        }
      }
      gaveUp = true;
      return onSpark.get();
    } finally {
      entry.took(System.nanoTime() - started);
      if (!hasRun) {
        Executions.current(session).ifPresent(entry::plannedIn);
      }
      hasRun = true;
      explained = null;
      History.add(session, entry);
    }
  }

  private Reason reason(Throwable failure, Limits limits, boolean strict) {
    LOG.debug("A local run gave up", Redaction.withoutMessages(failure));
    UnreadableSources.of(session).learnFrom(failure, plan);

    GiveUp cause =
        Iterables.getLast(Iterables.filter(Throwables.getCausalChain(failure), GiveUp.class), null);
    if (failure instanceof OutOfMemoryError || (cause != null && cause.isOverBudget())) {
      OverBudgetPlans.of(session).add(plan, limits, cause != null && cause.isOutOfMemory());
      return new Reason(
          Reason.Code.OVER_BUDGET, cause == null ? "the heap ran out" : "" + cause.getMessage());
    }
    if (failure instanceof StackOverflowError) {
      return new Reason(Reason.Code.OVER_BUDGET, "the plan is too deep for the stack");
    }
    return cause == null
        ? Faults.absorb(failure, strict)
        : new Reason(Reason.Code.DATA_ERROR, "" + cause.getMessage());
  }
}
