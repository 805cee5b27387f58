package dev.skiff.internal.spark.task;

import java.io.Serializable;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.scheduler.JobSubmitted;
import org.jspecify.annotations.Nullable;
import scala.Function2;
import scala.collection.Iterator;

/** What the scheduler would ship to each task of a job that has one stage. */
record JobWork(RDD<Object> rdd, Function2<TaskContext, Iterator<Object>, ?> function)
    implements Serializable {
  @SuppressWarnings("unchecked")
  static JobWork of(JobSubmitted job) {
    return new JobWork((RDD<Object>) job.finalRDD(), recast(job.func()));
  }

  /** Scala 2.12 and 2.13 give Java different types for the function of a job. */
  @SuppressWarnings("unchecked")
  static <R> Function2<TaskContext, R, ?> recast(Function2<TaskContext, ?, ?> function) {
    return (Function2<TaskContext, R, ?>) function;
  }

  /** Returns the result of this thread's task. */
  @Nullable Object run(Partition partition) {
    TaskContext task = TaskContext.get();
    return function.apply(task, rdd.iterator(partition, task));
  }
}
