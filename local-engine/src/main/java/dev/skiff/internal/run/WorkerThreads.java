package dev.skiff.internal.run;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.source.FileSource;
import dev.skiff.internal.spark.task.HadoopUser;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;

/** The threads that work for one run, borrowed from a shared pool of daemon threads. */
final class WorkerThreads {
  private static final ExecutorService POOL =
      Executors.newCachedThreadPool(WorkerThreads::newThread);

  private final Set<Thread> working = new HashSet<>();

  /** A pooled thread must not inherit the job group, session or classes of whoever caused it. */
  private static Thread newThread(Runnable task) {
    Thread thread = new Thread(null, task, "skiff-worker", 0, false);
    thread.setContextClassLoader(WorkerThreads.class.getClassLoader());
    thread.setDaemon(true);
    return thread;
  }

  /** Starts work on another thread. */
  static void start(Runnable work) {
    POOL.execute(onLoan(work));
  }

  /** Like {@link #start}, for work that plans with Spark's code, and that must not throw. */
  static void startInSession(SparkSession session, Runnable work) {
    Sessions.fork(session, POOL, onLoan(work));
  }

  private static Runnable onLoan(Runnable work) {
    FaultPoint.THREAD.pass();
    HadoopUser user = HadoopUser.current();
    Supplier<Runnable> action =
        () -> {
          try {
            work.run();
            return work;
          } finally {
            FileSource.announce(null);
          }
        };
    return () -> user.call(action);
  }

  /** Runs work on a pooled thread, which {@link #interrupt} reaches meanwhile and never after. */
  @CanIgnoreReturnValue
  <T> T interruptibly(Supplier<T> work) {
    synchronized (this) {
      working.add(Thread.currentThread());
    }
    try {
      return work.get();
    } finally {
      synchronized (this) {
        working.remove(Thread.currentThread());
      }
      Thread.interrupted();
    }
  }

  synchronized void interrupt() {
    working.forEach(Thread::interrupt);
  }
}
