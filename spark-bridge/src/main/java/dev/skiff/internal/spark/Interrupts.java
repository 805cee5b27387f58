package dev.skiff.internal.spark;

import com.google.common.base.Throwables;
import org.apache.spark.unsafe.Platform;

/**
 * Ends an interrupted action the way Spark does, with an {@code InterruptedException} that no
 * signature declares.
 */
public final class Interrupts {
  private Interrupts() {}

  /**
   * Sets this thread's interrupt status again, if the failure shows that something has cleared it.
   */
  public static void restore(Throwable failure) {
    if (Throwables.getCausalChain(failure).stream()
        .anyMatch(InterruptedException.class::isInstance)) {
      Thread.currentThread().interrupt();
    }
  }

  /** Returns only if this thread has not been interrupted. */
  public static void throwIfInterrupted() {
    if (Thread.interrupted()) {
      Platform.throwException(new InterruptedException("the query was interrupted"));
    }
  }
}
