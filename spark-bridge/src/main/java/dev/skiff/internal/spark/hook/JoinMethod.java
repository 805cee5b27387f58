package dev.skiff.internal.spark.hook;

import dev.skiff.internal.spark.Sessions;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.optimizer.BuildSide;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec;
import org.apache.spark.sql.execution.joins.CartesianProductExec;

/** How Spark's planner would join two inputs, as far as that fixes the order of the rows. */
public enum JoinMethod {
  SHUFFLE,
  BROADCAST_LEFT,
  BROADCAST_RIGHT,
  /** Each partition of the left input with each of the right. */
  CARTESIAN;

  /** Asks Spark's own strategy, which looks at the join and its inputs' sizes alone. */
  public static JoinMethod of(SparkSession session, Join join) {
    SparkPlan chosen =
        Sessions.classic(session).sessionState().planner().JoinSelection().apply(join).head();
    if (chosen instanceof BroadcastHashJoinExec hash) {
      return broadcasting(hash.buildSide());
    } else if (chosen instanceof BroadcastNestedLoopJoinExec loop) {
      return broadcasting(loop.buildSide());
    }
    return chosen instanceof CartesianProductExec ? CARTESIAN : SHUFFLE;
  }

  private static JoinMethod broadcasting(BuildSide side) {
    return side == BuildLeft$.MODULE$ ? BROADCAST_LEFT : BROADCAST_RIGHT;
  }

  /** Returns the input whose partitions and order a broadcast join keeps. */
  public static Optional<LogicalPlan> streamedBy(SparkSession session, LogicalPlan node) {
    return node instanceof Join join
        ? switch (of(session, join)) {
          case BROADCAST_LEFT -> Optional.of(join.right());
          case BROADCAST_RIGHT -> Optional.of(join.left());
          case SHUFFLE, CARTESIAN -> Optional.empty();
        }
        : Optional.empty();
  }

  public JoinMethod swapped() {
    return this == BROADCAST_LEFT
        ? BROADCAST_RIGHT
        : this == BROADCAST_RIGHT ? BROADCAST_LEFT : this;
  }
}
