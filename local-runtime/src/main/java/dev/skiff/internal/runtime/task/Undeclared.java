package dev.skiff.internal.runtime.task;

import java.io.IOException;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Throws checked exceptions as they are, as Spark's own streams do. */
final class Undeclared {
  private Undeclared() {}

  static <T> T call(Callable<T> work) {
    try {
      return work.call();
    } catch (Exception e) {
      return ExceptionUtils.rethrow(e);
    }
  }

  static void run(Action work) {
    call(
        () -> {
          work.run();
          return work;
        });
  }

  interface Action {
    void run() throws IOException;
  }
}
