package dev.skiff.internal.sink;

import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.Run;

/** Takes a run's whole result. Nothing of it is seen until the run has succeeded. */
@FunctionalInterface
public interface Sink<T> {
  T take(Run run, Operator result);
}
