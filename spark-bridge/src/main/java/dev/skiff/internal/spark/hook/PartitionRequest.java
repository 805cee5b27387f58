package dev.skiff.internal.spark.hook;

import org.apache.spark.sql.execution.columnar.InMemoryRelation$;

/** Tells whether a plan is being optimised for someone who will keep its partitions. */
public final class PartitionRequest {
  private static final String CACHE = InMemoryRelation$.class.getName();

  private PartitionRequest() {}

  /** Whether the caller is defining a cache or a checkpoint, or asking for an RDD. */
  public static boolean isUnderWay() {
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(PartitionRequest::keepsPartitions));
  }

  private static boolean keepsPartitions(StackWalker.StackFrame frame) {
    String type = frame.getClassName();
    return type.startsWith("org.apache.spark.sql.")
        && (type.equals(CACHE)
            || frame.getMethodName().equals("checkpoint")
            || frame.getMethodName().contains("lazyToRdd"));
  }
}
