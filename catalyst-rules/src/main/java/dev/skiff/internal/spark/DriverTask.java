package dev.skiff.internal.spark;

import java.util.Iterator;
import java.util.Properties;
import java.util.function.Supplier;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskContext$;
import org.apache.spark.TaskContextImpl;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.memory.TaskMemoryManager;
import org.apache.spark.rdd.RDD;
import org.apache.spark.scheduler.TaskSchedulerImpl;
import org.apache.spark.util.AccumulatorContext;
import org.apache.spark.util.AccumulatorV2;
import scala.Option;

/**
 * What Spark gives a task, for code that runs in the driver with no job: a {@code TaskContext},
 * task memory, block locks and accumulators.
 */
public final class DriverTask {
  private final SparkEnv env;
  private final TaskContextImpl context;

  DriverTask(SparkContext spark, Properties properties, int partition, int partitions) {
    env = spark.env();
    long id = ((TaskSchedulerImpl) spark.taskScheduler()).newTaskId();
    env.blockManager().registerTask(id);
    context =
        new TaskContextImpl(
            0,
            0,
            partition,
            id,
            0,
            partitions,
            new TaskMemoryManager(env.memoryManager(), id),
            properties,
            env.metricsSystem(),
            TaskMetrics.empty(),
            spark.conf().getInt("spark.task.cpus", 1),
            scala.collection.immutable.Map$.MODULE$.empty());
  }

  /** Runs work with this task as the thread's current one. Calls may nest. */
  public <T> T call(Supplier<T> work) {
    TaskContext previous = TaskContext.get();
    TaskContext$.MODULE$.setTaskContext(context);
    try {
      return work.get();
    } finally {
      if (previous == null) {
        TaskContext$.MODULE$.unset();
      } else {
        TaskContext$.MODULE$.setTaskContext(previous);
      }
    }
  }

  /**
   * Starts a partition of an RDD whose lineage is narrow. Call it, and read it, in {@link #call}.
   */
  public <T> Iterator<T> iterate(RDD<T> rdd, Partition partition) {
    return Scala.iterator(rdd.iterator(partition, context));
  }

  /** Asks whatever runs in this task to stop. */
  public void kill() {
    context.markInterrupted("the query has stopped");
  }

  /** Runs the completion listeners, which close files, and frees the task's locks and memory. */
  public void finish() {
    try {
      call(
          () -> {
            context.markTaskCompleted(Option.empty());
            env.blockManager()
                .memoryStore()
                .releaseUnrollMemoryForThisTask(MemoryMode.ON_HEAP, Long.MAX_VALUE);
            return this;
          });
    } finally {
      env.blockManager().releaseAllLocksForTask(context.taskAttemptId());
      context.taskMemoryManager().cleanUpAllAllocatedMemory();
    }
  }

  /**
   * Adds the task's accumulator updates to the driver's. Call once, when the query has succeeded.
   */
  @SuppressWarnings("unchecked")
  public void commit() {
    for (AccumulatorV2<?, ?> update :
        Scala.list(context.taskMetrics().withExternalAccums(all -> all.toList()))) {
      Scala.optional(AccumulatorContext.get(update.id()))
          .ifPresent(
              total -> {
                // The scheduler merges on one thread, so accumulators are not thread-safe.
                synchronized (total) {
                  ((AccumulatorV2<Object, Object>) total)
                      .merge((AccumulatorV2<Object, Object>) update);
                }
              });
    }
  }
}
