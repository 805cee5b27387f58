package dev.skiff.internal.spark.task;

import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.version.Defaults;
import dev.skiff.internal.spark.version.Shim;
import java.io.Serializable;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskContext$;
import org.apache.spark.TaskContextImpl;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.util.TaskCompletionListener;
import scala.Option;

/** Runs Spark's own Python operator on some rows, from inside a task. */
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

  /** Starts the operator. It reads the rows as its answers are read, perhaps on another thread. */
  public Answers start(Iterator<InternalRow> rows) {
    return new Answers(rows);
  }

  /**
   * The operator frees its buffers and its worker only when its task ends, so each call gets a task
   * of its own, within the current one's memory. That ends with the answers, or with their error.
   */
  public final class Answers implements Iterator<InternalRow> {
    private final TaskContext outer = TaskContext.get();
    private final TaskContextImpl task =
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
    private Iterator<InternalRow> answers = Collections.emptyIterator();

    private Answers(Iterator<InternalRow> rows) {
      outer.addTaskCompletionListener((TaskCompletionListener) ended -> end());
      TaskContext$.MODULE$.setTaskContext(task);
      ROWS.set(rows);
      try {
        answers = Scala.iterator(operator.iterator(partition, task));
        var unused = hasNext();
      } finally {
        ROWS.remove();
        TaskContext$.MODULE$.setTaskContext(outer);
      }
    }

    @Override
    public boolean hasNext() {
      outer.killTaskIfInterrupted();
      boolean more = false;
      try {
        more = answers.hasNext();
        return more;
      } finally {
        if (!more) {
          end();
        }
      }
    }

    @Override
    public InternalRow next() {
      return answers.next();
    }

    private void end() {
      answers = Collections.emptyIterator();
      task.markTaskCompleted(Option.empty());
    }
  }
}
