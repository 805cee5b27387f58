package dev.skiff.internal.planning;

import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.hook.Hooks;
import dev.skiff.internal.spark.hook.SessionPlanners;
import org.apache.spark.sql.internal.SessionState;

/** Gives each session the quick analyzer and optimizer. */
public final class QuickPlanning {
  private QuickPlanning() {}

  /** The session's own exist only once it has analysed something. */
  public static void install(Hooks hooks) {
    hooks.afterFirstAnalysis(
        session -> {
          SessionState state = Sessions.classic(session).sessionState();
          if (SessionPlanners.areSparks(state)) {
            SessionPlanners.replace(
                state, QuickAnalyzer.of(state.analyzer(), state.conf()), new QuickOptimizer(state));
          }
        });
  }
}
