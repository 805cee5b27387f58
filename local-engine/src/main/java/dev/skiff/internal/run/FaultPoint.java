package dev.skiff.internal.run;

import com.google.common.annotations.VisibleForTesting;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The kinds of place where the engine allocates or reads. Tests make each such place fail in turn.
 */
public enum FaultPoint {
  /** Bytes are about to be counted against the budget. */
  RESERVE,
  /** Arrow is about to allocate a buffer. */
  ARROW,
  /** An operator is between two batches, whose arrays it allocates on the heap. */
  BATCH,
  /** One of Spark's iterators is about to be opened or read. */
  READ,
  /** A decoded column is about to enter the cache. */
  STORE,
  /** A task is about to be made. */
  TASK,
  /** A thread is about to be asked for. */
  THREAD;

  private static volatile @Nullable Consumer<FaultPoint> observer;

  /** Sets what every thread calls at each point, and which may throw. Null sets nothing. */
  @VisibleForTesting
  public static void observe(@Nullable Consumer<FaultPoint> action) {
    observer = action;
  }

  public void pass() {
    Consumer<FaultPoint> action = observer;
    if (action != null) {
      action.accept(this);
    }
  }
}
