package dev.skiff.internal.planning;

import dev.skiff.internal.setting.Switches;
import dev.skiff.internal.spark.Interrupts;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.slf4j.LoggerFactory;

/** Hands a plan on which quick planning has failed to Spark's own loop. */
final class SparksLoop {
  private SparksLoop() {}

  /** Throws Spark's error. If there is none, the failure was a fault in Skiff. */
  static LogicalPlan after(Throwable failure, Mode mode, Supplier<LogicalPlan> sparks) {
    Interrupts.throwIfInterrupted();
    LogicalPlan planned = sparks.get();
    // Spark's loop takes another amount of stack.
    if (failure instanceof StackOverflowError) {
      return planned;
    } else if (mode == Mode.CHECKING || Switches.strict(SQLConf.get())) {
      throw new RuleLoop.Difference("Only quick planning fails to make\n" + planned, failure);
    }
    LoggerFactory.getLogger(SparksLoop.class)
        .warn(
            "Spark planned a query after a fault in Skiff: {}. Set spark.skiff.strict=true to see it in full.",
            failure.getClass().getName());
    return planned;
  }
}
