package dev.skiff.internal.route;

import dev.skiff.internal.cache.ArrowMemory;
import dev.skiff.internal.history.Entry;
import dev.skiff.internal.history.Explanation;
import dev.skiff.internal.history.History;
import dev.skiff.internal.history.Query;
import dev.skiff.internal.history.Reports;
import dev.skiff.internal.plan.Estimate;
import dev.skiff.internal.plan.LocalPlan;
import dev.skiff.internal.plan.Reason;
import dev.skiff.internal.plan.Refusal;
import dev.skiff.internal.run.Limits;
import dev.skiff.internal.setting.Setting;
import dev.skiff.internal.setting.Switches;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.hook.Caller;
import dev.skiff.internal.spark.hook.Hooks;
import dev.skiff.internal.spark.reach.Reach;
import dev.skiff.internal.spark.version.Shim;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.DeserializeToObject;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReturnAnswer;
import org.apache.spark.sql.catalyst.plans.logical.Sample;
import org.apache.spark.sql.catalyst.plans.logical.Tail;
import org.apache.spark.sql.execution.SparkPlan;

/** The planner strategy that takes over whole queries. */
public final class Router {
  private Router() {}

  public static void install(Hooks hooks) {
    hooks.strategy(Router::plan);
    hooks.onSessionStart(CacheJanitor::watch);
  }

  private static Optional<SparkPlan> plan(SparkSession session, LogicalPlan asked) {
    // SET must work whatever the settings are, or a bad one could not be put right.
    if (!(asked instanceof ReturnAnswer answer)
        || Plans.isAdministrative(answer.child())
        || !Switches.enabled(Sessions.conf(session))) {
      return Optional.empty();
    }
    LogicalPlan plan = answer.child();
    Caller caller = Caller.ofPlanner(Sessions.conf(session));
    if (caller == Caller.OTHER || Reports.isReadBy(plan)) {
      return Optional.empty();
    }
    return route(session, plan, caller)
        .flatMap(
            local ->
                caller == Caller.CONNECT
                    ? ConnectResult.compute(session, plan, local)
                    : Optional.of(local));
  }

  private static Optional<SkiffLocalExec> route(
      SparkSession session, LogicalPlan plan, Caller caller) {
    boolean strict = Switches.strict(Sessions.conf(session));
    Limits limits = LocalSettings.limits(session);
    Estimate estimate = new Estimate(limits.inputBytes(), limits.memoryBytes());
    Reason reason;
    try {
      screen(session, plan, caller, limits);
      // A fallback must pick the rows that a local run of the same DataFrame has picked.
      LogicalPlan seeded =
          Trees.exists(plan, Sample.class::isInstance) ? Shim.RUNNING.withSeeds(plan) : plan;
      LocalPlan local = new LocalPlan(session, seeded, estimate);
      if (!ArrowMemory.isAvailable()) {
        throw new Refusal(Reason.Code.NO_ARROW, "add the JVM flags " + ArrowMemory.FLAGS);
      }
      Query query = Query.of(session, plan, estimate.bytes());
      Explanation.attach(plan, query.local());
      return Optional.of(
          new SkiffLocalExec(plan.output(), new RoutedQuery(session, seeded, local, query)));
    } catch (Refusal refusal) {
      reason = refusal.reason();
    } catch (StackOverflowError e) {
      reason = new Reason(Reason.Code.UNSUPPORTED, "the plan is too deep");
    } catch (Setting.Invalid e) {
      throw e;
    } catch (RuntimeException | LinkageError e) {
      reason = Faults.absorb(e, strict);
    }
    Entry entry = Query.of(session, plan, estimate.bytes()).onSpark(reason);
    History.add(session, entry);
    Explanation.attach(plan, entry);
    return Optional.empty();
  }

  /** Refuses what is Spark's to run whatever its size. */
  private static void screen(SparkSession session, LogicalPlan plan, Caller caller, Limits limits) {
    if (plan instanceof Command) {
      throw new Refusal(Reason.Code.WRITE, "writes need Spark's commit protocol");
    } else if (plan.isStreaming()) {
      throw new Refusal(Reason.Code.STREAMING, "streaming queries run on Spark");
    } else if (caller == Caller.RDD_REQUEST || plan instanceof DeserializeToObject) {
      throw RoutedQuery.rddRequested();
    } else if (plan instanceof LocalRelation
        || (plan instanceof Tail tail && tail.child() instanceof LocalRelation)) {
      throw new Refusal(Reason.Code.NO_JOB, "Spark answers this without a job");
    } else if (!LocalSettings.enabled(session)) {
      throw new Refusal(Reason.Code.DISABLED, "spark.skiff.local.enabled is false");
    } else if (OverBudgetPlans.of(session).contains(plan, limits)) {
      throw RoutedQuery.gaveUpBefore();
    }
    for (Reach needed : List.of(Reach.CALLER, Reach.QUERY_PHASES, Reach.DRIVER_TASKS)) {
      if (!needed.isOpen(Sessions.conf(session))) {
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
