package dev.skiff.internal.run;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.skiff.internal.spark.TaskEnvironment;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Spreads items over the calling thread and a shared pool of daemon threads. */
final class Workers {
  private static final ExecutorService POOL =
      Executors.newCachedThreadPool(
          task -> {
            // A pooled thread must not inherit the job group or the session of whoever caused it.
            Thread thread = new Thread(null, task, "skiff-worker", 0, false);
            thread.setDaemon(true);
            return thread;
          });

  private final AtomicInteger next = new AtomicInteger();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private final CountDownLatch done;
  private final int count;
  private final IntConsumer work;
  private final Runnable stop;

  /** {@code stop} makes the work on other threads end soon. */
  Workers(int count, IntConsumer work, Runnable stop) {
    this.count = count;
    this.work = work;
    this.stop = stop;
    done = new CountDownLatch(count);
  }

  /** Returns or throws only when no thread is in {@code work}, so its memory can then be freed. */
  void run(int threads, TaskEnvironment environment) {
    for (int i = 1; i < threads; i++) {
      POOL.execute(() -> environment.call(this::drain));
    }
    drain();
    try {
      done.await();
    } catch (InterruptedException e) {
      fail(new CancellationException("interrupted"));
      Uninterruptibles.awaitUninterruptibly(done);
      Thread.currentThread().interrupt();
    }
    Throwable first = failure.get();
    if (first != null) {
      Throwables.throwIfUnchecked(first);
      throw new IllegalStateException(first);
    }
  }

  @CanIgnoreReturnValue
  private Workers drain() {
    for (int item = next.getAndIncrement(); item < count; item = next.getAndIncrement()) {
      try {
        if (failure.get() == null) {
          work.accept(item);
        }
      } catch (Throwable e) {
        fail(e);
      } finally {
        done.countDown();
      }
    }
    return this;
  }

  private void fail(Throwable e) {
    if (failure.compareAndSet(null, e)) {
      stop.run();
    }
  }
}
