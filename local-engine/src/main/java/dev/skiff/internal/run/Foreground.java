package dev.skiff.internal.run;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** What the user's threads are doing in this JVM. Telling it costs them an atomic addition. */
public final class Foreground {
  private static final AtomicLong EVENTS = new AtomicLong();
  private static final AtomicInteger RUNNING = new AtomicInteger();
  private static volatile boolean cellRunning;

  private Foreground() {}

  /** Notes something brief, which ends a pause. */
  public static void touch() {
    EVENTS.incrementAndGet();
  }

  /** Runs work, during which there is no pause. */
  public static <T> T during(Supplier<T> work) {
    RUNNING.incrementAndGet();
    try {
      return work.get();
    } finally {
      touch();
      RUNNING.decrementAndGet();
    }
  }

  /** The Python package calls this before and after each of IPython's cells. */
  public static void setCellRunning(boolean running) {
    touch();
    cellRunning = running;
  }

  public static boolean isBusy() {
    return cellRunning || RUNNING.get() > 0;
  }

  /** Returns a number that rises whenever anything has happened. */
  public static long events() {
    return EVENTS.get();
  }
}
