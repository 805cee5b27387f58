package dev.skiff.internal.spark;

import com.google.common.base.Throwables;
import org.apache.spark.unsafe.Platform;

/**
 * Ends an interrupted action the way Spark does, with an {@code InterruptedException} that no
 * signature declares.
 */
public final class Interrupts {
  private Interrupts() {}

  /** Returns only if the failure has nothing to do with an interrupt of this thread. */
  public static void rethrowIfInterrupted(Throwable failure) {
    if (Thread.interrupted()
        || Throwables.getCausalChain(failure).stream()
            .anyMatch(InterruptedException.class::isInstance)) {
      Platform.throwException(new InterruptedException("the query was interrupted"));
    }
  }
}
