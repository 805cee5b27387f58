package dev.skiff.internal.route;

import dev.skiff.internal.cache.ArrowMemory;
import dev.skiff.internal.history.Entry;
import dev.skiff.internal.history.Explanation;
import dev.skiff.internal.history.History;
import dev.skiff.internal.history.Query;
import dev.skiff.internal.history.Reports;
import dev.skiff.internal.plan.Estimate;
import dev.skiff.internal.plan.LocalPlan;
import dev.skiff.internal.plan.Partitions;
import dev.skiff.internal.plan.Reason;
import dev.skiff.internal.plan.Refusal;
import dev.skiff.internal.run.Limits;
import dev.skiff.internal.setting.Setting;
import dev.skiff.internal.setting.Switches;
import dev.skiff.internal.spark.Interrupts;
import dev.skiff.internal.spark.PlanTag;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.hook.Caller;
import dev.skiff.internal.spark.hook.Hooks;
import dev.skiff.internal.spark.node.Report;
import dev.skiff.internal.spark.reach.Reach;
import dev.skiff.internal.spark.task.Executions;
import dev.skiff.internal.spark.task.ExecutorClassPath;
import dev.skiff.internal.spark.version.Shim;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReturnAnswer;
import org.apache.spark.sql.catalyst.plans.logical.Sample;
import org.apache.spark.sql.catalyst.plans.logical.Tail;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.internal.SQLConf;

/** The planner strategy that takes over whole queries, or what lies below a writer or an RDD. */
public final class Router {
  /** On the top of a routed part, for when the planner gets there. */
  private static final PlanTag<SparkPlan> ROUTED = new PlanTag<>("routed");

  private Router() {}

  public static void install(Hooks hooks) {
    hooks.strategy(Router::plan);
    hooks.onSessionStart(CacheJanitor::watch);
  }

  private static Optional<SparkPlan> plan(SparkSession session, LogicalPlan asked) {
    if (!(asked instanceof ReturnAnswer answer)) {
      return ROUTED.get(asked);
    }
    LogicalPlan plan = answer.child();
    // SET must work whatever the settings are, or a bad one could not be put right.
    if (Plans.isAdministrative(plan) || !Switches.enabled(Sessions.conf(session))) {
      return Optional.empty();
    }
    Caller caller = Caller.ofPlanner(Sessions.conf(session));
    if (caller == Caller.OTHER
        || plan instanceof Report
        || (RoutedPart.delegates(plan) && LocalSettings.writes(Sessions.conf(session)))) {
      return Optional.empty();
    }
    RoutedPart part = RoutedPart.of(plan);
    RoutedQuery query = route(session, plan, part, caller).orElse(null);
    if (query == null) {
      return Optional.empty();
    }
    SkiffLocalExec local = new SkiffLocalExec(part.plan().output(), query, null);
    if (part.taker() == RoutedPart.Taker.ACTION) {
      return caller == Caller.CONNECT
          ? ConnectResult.compute(session, plan, local)
          : Optional.of(local);
    } else if (plan instanceof Command
        && isAboutToRun(session, plan)
        && !(query.callsUserCodeInOneStage() && RoutedPart.writesNothing(session, plan))) {
      query
          .rddToWrite()
          .ifPresent(
              rows ->
                  ROUTED.set(part.plan(), new SkiffLocalExec(part.plan().output(), query, rows)));
    } else {
      ROUTED.set(part.plan(), local);
    }
    return Optional.empty();
  }

  /** Spark plans a command inside its own execution. One that is only explained has none. */
  private static boolean isAboutToRun(SparkSession session, LogicalPlan command) {
    return Executions.current(session)
        .filter(running -> running.logical().getClass() == command.getClass())
        .isPresent();
  }

  private static Optional<RoutedQuery> route(
      SparkSession session, LogicalPlan plan, RoutedPart part, Caller caller) {
    boolean strict = Switches.strict(Sessions.conf(session));
    Limits limits = LocalSettings.limits(session);
    Reports.watch(session, limits.memoryBytes());
    Estimate estimate = new Estimate(limits.inputBytes(), limits.memoryBytes());
    Reason reason;
    try {
      screen(session, plan, part, caller, limits);
      // The stock plan is made from this, so it must not get the tag of a routed part.
      LogicalPlan own = part.plan() == plan ? plan : part.plan().clone();
      // A fallback must pick the rows that a local run of the same DataFrame has picked.
      LogicalPlan seeded =
          Trees.exists(own, Sample.class::isInstance) ? Shim.RUNNING.withSeeds(own) : own;
      LocalPlan local;
      try {
        local = new LocalPlan(session, seeded, estimate);
      } catch (Refusal refusal) {
        if (refusal.reason().code() != Reason.Code.TOO_LARGE || !mayStream(session, part)) {
          throw refusal;
        }
        estimate = estimate.streaming();
        local = new LocalPlan(session, seeded, estimate);
      }
      if (!ArrowMemory.isAvailable()) {
        throw new Refusal(Reason.Code.NO_ARROW, "add the JVM flags " + ArrowMemory.FLAGS);
      }
      Query query = Query.of(session, plan, estimate.bytes());
      Explanation.attach(plan, query.local(session));
      return Optional.of(new RoutedQuery(session, seeded, local, query));
    } catch (Refusal refusal) {
      reason = refusal.reason();
    } catch (StackOverflowError e) {
      reason = new Reason(Reason.Code.UNSUPPORTED, "the plan is too deep");
    } catch (Setting.Invalid e) {
      throw e;
    } catch (Exception | AssertionError | LinkageError e) {
      // Scala throws checked exceptions undeclared.
      Interrupts.restore(e);
      Interrupts.throwIfInterrupted();
      reason = Faults.absorb(e, strict);
    }
    Entry entry = Query.of(session, plan, estimate.bytes()).onSpark(session, reason);
    History.add(session, entry);
    Explanation.attach(plan, entry);
    return Optional.empty();
  }

  /** Spark's tasks stream one stage to a writer just as well. */
  private static boolean mayStream(SparkSession session, RoutedPart part) {
    return LocalSettings.streams(session)
        && LocalPlan.mayStream(part.plan())
        && (part.taker() == RoutedPart.Taker.ACTION || !Partitions.isOneStage(part.plan()));
  }

  /** Refuses what is Spark's to run whatever its size. */
  private static void screen(
      SparkSession session, LogicalPlan plan, RoutedPart part, Caller caller, Limits limits) {
    SQLConf conf = Sessions.conf(session);
    if (plan.isStreaming()) {
      throw new Refusal(Reason.Code.STREAMING, "streaming queries run on Spark");
    } else if (plan instanceof LocalRelation
        || (plan instanceof Tail tail && tail.child() instanceof LocalRelation)) {
      throw new Refusal(Reason.Code.NO_JOB, "Spark answers this without a job");
    } else if (!LocalSettings.enabled(session)) {
      throw Refusals.engineIsOff();
    } else if (plan instanceof Command && !LocalSettings.writes(conf)) {
      throw Refusals.writesAreOff();
    } else if (part.plan() instanceof Command) {
      throw new Refusal(
          Reason.Code.WRITE,
          "the scans of " + plan.nodeName() + " choose the files that it replaces");
    } else if (plan instanceof Command && ExecutorClassPath.lacksSkiff()) {
      throw Refusals.executorsLackSkiff(Reason.Code.WRITE);
    } else if (part.taker() == RoutedPart.Taker.OBSERVER && Partitions.isOneStage(part.plan())) {
      throw Refusal.observed();
    } else if (OverBudgetPlans.of(session).contains(part.plan(), limits)) {
      throw Refusals.gaveUpBefore();
    }
    for (Reach needed : List.of(Reach.CALLER, Reach.QUERY_PHASES, Reach.DRIVER_TASKS)) {
      if (!needed.isOpen(conf)) {
        throw new Refusal(
            Reason.Code.UNRECOGNISED,
            "the reach " + needed + " has failed its check, or is in spark.skiff.reaches.disabled");
      }
    }
    if (caller == Caller.UNKNOWN) {
      throw new Refusal(
          Reason.Code.UNRECOGNISED, "Skiff cannot tell whether this is a whole query");
    }
    UnreadableSources.of(session).refuseIfReadBy(plan);
  }
}
