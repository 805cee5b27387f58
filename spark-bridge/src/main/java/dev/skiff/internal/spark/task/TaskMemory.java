package dev.skiff.internal.spark.task;

import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.util.TaskCompletionListener;

/**
 * An operator's share of its task's memory, for objects on the heap that it can do without. When
 * another operator runs short, this one gives its share up, and must ask again at its next step.
 */
public final class TaskMemory extends MemoryConsumer {
  /** Memory is taken in steps of this size. Like Spark's own small buffers, the first is free. */
  private static final long STEP = 1 << 20;

  private volatile long allowed = STEP;

  /** Belongs to the running task, and gives all back when that ends. */
  public TaskMemory() {
    super(TaskContext.get().taskMemoryManager(), MemoryMode.ON_HEAP);
    TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> release());
  }

  /** Whether the operator may hold this much in all. If not, it must let go of what it has. */
  public boolean covers(long bytes) {
    return bytes <= allowed || grow(bytes);
  }

  private boolean grow(long bytes) {
    synchronized (taskMemoryManager) {
      acquireMemory(bytes - getUsed());
      allowed = STEP + getUsed();
      if (bytes > allowed) {
        release();
      }
      return bytes <= allowed;
    }
  }

  /** Gives all back. */
  public void release() {
    synchronized (taskMemoryManager) {
      freeMemory(getUsed());
      allowed = STEP;
    }
  }

  @Override
  public long spill(long size, MemoryConsumer trigger) {
    long held = getUsed();
    if (trigger != this) {
      release();
    }
    return held - getUsed();
  }
}
