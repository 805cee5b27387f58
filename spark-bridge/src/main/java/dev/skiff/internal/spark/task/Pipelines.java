package dev.skiff.internal.spark.task;

import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.reach.Fields;
import java.lang.invoke.SerializedLambda;
import java.util.Optional;
import org.apache.spark.rdd.MapPartitionsRDD;
import org.apache.spark.sql.execution.ShuffledRowRDD;
import org.apache.spark.sql.execution.streaming.state.BaseStateStoreRDD;
import org.apache.spark.util.IndylambdaScalaClosures;

/** Finds the generated operators in a task's lineage, for {@code Reach.PIPELINES}. */
public final class Pipelines {
  private Pipelines() {}

  /**
   * Returns what an RDD's lambda has captured, if it runs them over a shuffle or a stream's state
   * of so many partitions or more.
   */
  public static Optional<Object> overShuffle(MapPartitionsRDD<?, ?> rdd, int partitions) {
    return (rdd.prev() instanceof ShuffledRowRDD || rdd.prev() instanceof BaseStateStoreRDD)
            && rdd.scope().exists(scope -> scope.name().startsWith("WholeStageCodegen ("))
            && rdd.prev().getNumPartitions() >= partitions
        ? Scala.optional(IndylambdaScalaClosures.getSerializationProxy(Fields.read(rdd, "f")))
            .flatMap(Pipelines::captured)
        : Optional.empty();
  }

  /** A stream never sees a lambda itself, so this is what tells one from another. */
  public static Optional<Object> captured(SerializedLambda lambda) {
    return lambda.getCapturedArgCount() == 1
        ? Optional.ofNullable(lambda.getCapturedArg(0))
        : Optional.empty();
  }
}
