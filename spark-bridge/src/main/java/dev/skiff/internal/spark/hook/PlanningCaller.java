package dev.skiff.internal.spark.hook;

import java.util.Iterator;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.columnar.InMemoryRelation$;

/**
 * Who asked the planner for a plan. A strategy sees {@code ReturnAnswer} for subqueries, pruning
 * filters and adaptive re-planning too, and only the stack tells them from a whole query.
 */
public enum PlanningCaller {
  /** A query whose rows an action may collect. */
  QUERY,
  /** A query that is wanted as an RDD: {@code toRdd}, or a cache being defined. */
  RDD_REQUEST,
  /** A part of some other query, or the stock plan of one that was routed already. */
  OTHER;

  private static final String QUERY_EXECUTION = QueryExecution.class.getName();
  private static final String STOCK_PLAN = StockPlan.class.getName();
  private static final String RECURSION = "org.apache.spark.sql.execution.UnionLoopExec";
  private static final String CACHE = InMemoryRelation$.class.getName();

  /** More than lie between a strategy and {@code createSparkPlan}. */
  private static final int PLANNER_FRAMES = 16;

  /** More than lie between a strategy and whoever asked for {@code executedPlan}. */
  private static final int EXECUTION_FRAMES = 64;

  /** Call from a strategy. */
  public static PlanningCaller current() {
    return StackWalker.getInstance()
        .walk(frames -> classify(frames.limit(EXECUTION_FRAMES).iterator()));
  }

  private static PlanningCaller classify(Iterator<StackWalker.StackFrame> frames) {
    for (int depth = 0; ; depth++) {
      if (depth == PLANNER_FRAMES || !frames.hasNext()) {
        return OTHER;
      }
      if (frames.next().getMethodName().equals("createSparkPlan")) {
        break;
      }
    }
    if (!isIn(frames.next(), "lazySparkPlan")) {
      return OTHER;
    }
    PlanningCaller caller = QUERY;
    while (frames.hasNext()) {
      StackWalker.StackFrame frame = frames.next();
      String type = frame.getClassName();
      if (type.equals(RECURSION) || (type.equals(STOCK_PLAN) && caller == QUERY)) {
        return OTHER;
      } else if (type.equals(CACHE) || isIn(frame, "lazyToRdd")) {
        caller = RDD_REQUEST;
      }
    }
    return caller;
  }

  private static boolean isIn(StackWalker.StackFrame frame, String member) {
    return frame.getClassName().equals(QUERY_EXECUTION) && frame.getMethodName().contains(member);
  }
}
