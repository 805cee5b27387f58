package dev.skiff.internal.spark.task;

import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.version.Defaults;
import dev.skiff.internal.spark.version.Shim;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskContext$;
import org.apache.spark.TaskContextImpl;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import scala.Option;

/** Runs Spark's own Python operator on a few rows, from inside a task. */
public final class PythonCall implements Serializable {
  private static final ThreadLocal<Iterator<InternalRow>> ROWS = new ThreadLocal<>();

  private final RDD<InternalRow> operator;
  private final Partition partition;

  /** The operator must read from {@link #input}. */
  public PythonCall(RDD<InternalRow> operator) {
    this.operator = operator;
    // This also fixes the lineage, which a deserialised RDD cannot work out.
    partition = operator.partitions()[0];
  }

  public static RDD<InternalRow> input(SparkContext context) {
    return new Input(context);
  }

  private record Only(int index) implements Partition {}

  private static final class Input extends RDD<InternalRow> {
    Input(SparkContext context) {
      super(context, Scala.seq(List.of()), Scala.tag(InternalRow.class));
    }

    @Override
    public Partition[] getPartitions() {
      return new Partition[] {new Only(0)};
    }

    @Override
    public scala.collection.Iterator<InternalRow> compute(Partition split, TaskContext context) {
      return Scala.scalaIterator(ROWS.get());
    }
  }

  /**
   * The operator frees its buffers and its worker only when its task ends, so each call gets a task
   * of its own, within the current one's memory.
   */
  public void run(Iterator<InternalRow> rows, Consumer<InternalRow> results) {
    TaskContext outer = TaskContext.get();
    outer.killTaskIfInterrupted();
    TaskContextImpl task =
        Defaults.construct(
            TaskContextImpl.class,
            outer.stageId(),
            outer.stageAttemptNumber(),
            outer.partitionId(),
            outer.taskAttemptId(),
            outer.attemptNumber(),
            outer.numPartitions(),
            outer.taskMemoryManager(),
            outer.getLocalProperties(),
            SparkEnv.get().metricsSystem(),
            outer.taskMetrics(),
            Shim.RUNNING.cpus(outer),
            outer.resources());
    TaskContext$.MODULE$.setTaskContext(task);
    ROWS.set(rows);
    try {
      for (Iterator<InternalRow> each = Scala.iterator(operator.iterator(partition, task));
          each.hasNext(); ) {
        outer.killTaskIfInterrupted();
        results.accept(each.next());
      }
    } finally {
      ROWS.remove();
      TaskContext$.MODULE$.setTaskContext(outer);
      task.markTaskCompleted(Option.empty());
    }
  }
}
