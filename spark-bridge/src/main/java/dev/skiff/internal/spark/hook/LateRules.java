package dev.skiff.internal.spark.hook;

import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.reach.Reach;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Runs rules after all of Spark's own. {@code SparkSessionExtensions} has no hook that late, so
 * they join the session's {@code experimental.extraOptimizations}.
 */
public final class LateRules {
  private LateRules() {}

  /**
   * The optimizer asks for its pre-CBO rules each time it runs, just before it reads that list. So
   * the rules are back in time even if the user has assigned a list of their own.
   */
  static void inject(
      SparkSessionExtensions extensions,
      Consumer<LogicalPlan> first,
      Map<String, UnaryOperator<LogicalPlan>> rules) {
    List<Rule<LogicalPlan>> late = new ArrayList<>();
    rules.forEach((name, rule) -> late.add(new Named(name, rule)));
    Rule<LogicalPlan> placeholder =
        new Named(
            LateRules.class.getName(),
            plan -> {
              first.accept(plan);
              return plan;
            });
    extensions.injectPreCBORule(
        session -> {
          // The switch is read by each rule, since SET must work while it is invalid.
          if (!Reach.LATE_RULES.fits()) {
            return placeholder;
          }
          var experimental = Sessions.classic(session).experimental();
          synchronized (experimental) {
            List<Rule<LogicalPlan>> present = Scala.list(experimental.extraOptimizations());
            if (present.stream().noneMatch(Named.class::isInstance)) {
              present.addAll(late);
              experimental.extraOptimizations_$eq(Scala.seq(present));
            }
          }
          return placeholder;
        });
  }

  /** One of Skiff's own rules. */
  public static final class Named extends Rule<LogicalPlan> {
    private final String name;
    private final UnaryOperator<LogicalPlan> rule;

    Named(String name, UnaryOperator<LogicalPlan> rule) {
      this.name = name;
      this.rule = rule;
    }

    @Override
    public String ruleName() {
      return name;
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      return rule.apply(plan);
    }
  }
}
