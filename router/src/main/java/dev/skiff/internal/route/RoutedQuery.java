package dev.skiff.internal.route;

import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import dev.skiff.internal.history.Entry;
import dev.skiff.internal.history.History;
import dev.skiff.internal.history.Query;
import dev.skiff.internal.plan.LocalPlan;
import dev.skiff.internal.plan.Portion;
import dev.skiff.internal.plan.Reason;
import dev.skiff.internal.plan.Refusal;
import dev.skiff.internal.run.Foreground;
import dev.skiff.internal.run.GiveUp;
import dev.skiff.internal.run.Limits;
import dev.skiff.internal.setting.Switches;
import dev.skiff.internal.spark.Interrupts;
import dev.skiff.internal.spark.Redaction;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.hook.StockPlan;
import dev.skiff.internal.spark.state.ApplicationScope;
import dev.skiff.internal.spark.task.Cancellation;
import java.util.Iterator;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A query that was routed to the local engine, with the stock plan to fall back on. */
final class RoutedQuery implements DriverQuery {
  private static final Logger LOG = LoggerFactory.getLogger(RoutedQuery.class);

  private final SparkSession session;
  private final LogicalPlan plan;
  private final LocalPlan local;
  private final Query query;
  private final Supplier<SparkPlan> stock;

  RoutedQuery(SparkSession session, LogicalPlan plan, LocalPlan local, Query query) {
    this.session = session;
    this.plan = plan;
    this.local = local;
    this.query = query;
    stock = Suppliers.memoize(() -> StockPlan.of(session, plan));
  }

  static Refusal rddRequested() {
    return new Refusal(
        Reason.Code.RDD_REQUESTED, "the caller asked for an RDD, as rdd, foreach and cache() do");
  }

  static Refusal gaveUpBefore() {
    return new Refusal(Reason.Code.GAVE_UP_BEFORE, "this plan exceeded the same budget before");
  }

  @Override
  public Iterator<InternalRow> rows(
      Portion portion, Function<SparkPlan, Iterator<InternalRow>> onSpark) {
    SQLConf conf = Sessions.conf(session);
    // The DataFrame keeps its plan, but the switches may have changed since its last action.
    if (!Switches.enabled(conf) || session.sparkContext().isStopped()) {
      return onSpark.apply(stock.get());
    }
    Limits limits = LocalSettings.limits(session);
    boolean strict = Switches.strict(conf);
    Entry entry = query.local();
    long started = System.nanoTime();
    try {
      if (!LocalSettings.enabled(session)) {
        entry =
            query.onSpark(new Reason(Reason.Code.DISABLED, "spark.skiff.local.enabled is false"));
      } else if (OverBudgetPlans.of(session).contains(plan, limits)) {
        entry = query.onSpark(gaveUpBefore().reason());
      } else {
        try (Cancellation cancellation = Cancellation.watch(session)) {
          try {
            return Foreground.of(ApplicationScope.of(session))
                .during(() -> local.rows(limits, portion, cancellation))
                .iterator();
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
          stockPlan();
          cancellation.throwIfRequested();
        }
      }
      return onSpark.apply(stock.get());
    } finally {
      entry.took(System.nanoTime() - started);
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

  @Override
  public SparkPlan handOver() {
    History.add(session, query.onSpark(rddRequested().reason()));
    return stock.get();
  }

  @Override
  public SparkPlan stockPlan() {
    return stock.get();
  }
}
