package dev.skiff.internal.run;

import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.state.ApplicationScope;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;

/**
 * A run's use of the slots that all local queries of an application share, one for each core, as
 * tasks do. A thread takes one for long work, or once it calls a reader or the user's code, and
 * keeps it to the end of that split. Brief work on cached columns needs none, and so never waits.
 */
final class TaskSlots {
  private static final long POLL_MILLIS = 20;

  private record Shared(Semaphore free) {}

  private final Semaphore free;
  private final Runnable throwIfStopped;

  /** The threads that are in {@link #during}, and whether each holds a slot. */
  private final Map<Thread, Boolean> holding = new ConcurrentHashMap<>();

  TaskSlots(SparkSession session, Runnable throwIfStopped) {
    this.throwIfStopped = throwIfStopped;
    free =
        ApplicationScope.of(session)
            .part(
                Shared.class, () -> new Shared(new Semaphore(Sessions.driverSlots(session), true)))
            .free();
  }

  /** Runs work, at whose end this thread gives back any slot that it took. Calls may nest. */
  <T> T during(boolean takeAtOnce, Supplier<T> work) {
    Boolean outer = holding.putIfAbsent(Thread.currentThread(), false);
    try {
      if (takeAtOnce) {
        take();
      }
      return work.get();
    } finally {
      if (!Objects.equals(outer, true)) {
        giveBack();
      }
      if (outer == null) {
        holding.remove(Thread.currentThread());
      }
    }
  }

  /** Waits for a slot. A thread that the user's code has started works in that code's slot. */
  void take() {
    if (Objects.equals(holding.get(Thread.currentThread()), false)) {
      try {
        while (!free.tryAcquire(POLL_MILLIS, TimeUnit.MILLISECONDS)) {
          throwIfStopped.run();
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new CancellationException("interrupted");
      }
      holding.put(Thread.currentThread(), true);
    }
  }

  /** Call before waiting for other threads, which may need the slot. */
  void giveBack() {
    if (holding.replace(Thread.currentThread(), true, false)) {
      free.release();
    }
  }
}
