package dev.skiff.internal.spark.hook;

import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.reach.Reach;
import dev.skiff.internal.spark.task.Executions;
import dev.skiff.internal.spark.version.Phases;
import java.util.Iterator;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.columnar.InMemoryRelation$;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Who asked for a plan. A strategy sees {@code ReturnAnswer} for subqueries, pruning filters and
 * adaptive re-planning too, and only the stack tells them from a whole query.
 */
public enum Caller {
  /** A query whose rows an action may collect, or take as an RDD. */
  ACTION,
  /** A query that is to be cached. */
  CACHE,
  /** A query whose rows a Spark Connect server is about to send. */
  CONNECT,
  /** A part of some other query, or the stock plan of one that was routed already. */
  OTHER,
  /** Code that Skiff does not recognise. */
  UNKNOWN;

  private static final String QUERY_EXECUTION = QueryExecution.class.getName();
  private static final String ADAPTIVE = AdaptiveSparkPlanExec.class.getName();
  private static final String RECURSION = "org.apache.spark.sql.execution.UnionLoopExec";
  private static final String CACHED_RELATION = InMemoryRelation$.class.getName();
  private static final String CONNECT_THREAD = "SparkConnectExecuteThread";
  private static final String SENDER =
      "org.apache.spark.sql.connect.execution.SparkConnectPlanExecution";

  /** Call from a strategy. */
  public static Caller ofPlanner(SparkSession session) {
    SQLConf conf = Sessions.conf(session);
    if (StockPlan.isBeingMade()) {
      return OTHER;
    } else if (!Reach.CALLER.isOpen(conf)) {
      return UNKNOWN;
    }
    // Most queries are spared the walk to the bottom of the stack.
    boolean plain =
        !mayBeCache(conf)
            && !Executions.isNested(session)
            && !Thread.currentThread().getName().startsWith(CONNECT_THREAD);
    return StackWalker.getInstance().walk(frames -> classify(frames.iterator(), plain));
  }

  /** Spark optimises and plans a cache with this setting off, which few users turn off. */
  public static boolean mayBeCache(SQLConf conf) {
    return !conf.autoBucketedScanEnabled();
  }

  private static Caller classify(Iterator<StackWalker.StackFrame> frames, boolean plain) {
    while (frames.hasNext()) {
      StackWalker.StackFrame frame = frames.next();
      if (frame.getClassName().equals(ADAPTIVE)) {
        return OTHER;
      } else if (frame.getMethodName().equals("createSparkPlan")) {
        StackWalker.StackFrame asker = frames.next();
        if (!asker.getClassName().equals(QUERY_EXECUTION)) {
          return OTHER;
        }
        return !asker.getMethodName().contains(Phases.PLANNING)
            ? UNKNOWN
            : plain ? ACTION : ofQuery(frames);
      }
    }
    return UNKNOWN;
  }

  private static Caller ofQuery(Iterator<StackWalker.StackFrame> frames) {
    boolean askedForPlan = false;
    while (frames.hasNext()) {
      StackWalker.StackFrame frame = frames.next();
      String type = frame.getClassName();
      if (type.equals(RECURSION)) {
        return OTHER;
      } else if (type.equals(CACHED_RELATION)) {
        return CACHE;
      } else if (askedForPlan && type.equals(SENDER)) {
        return CONNECT;
      }
      askedForPlan = type.equals(QUERY_EXECUTION) && frame.getMethodName().equals("executedPlan");
    }
    return ACTION;
  }
}
