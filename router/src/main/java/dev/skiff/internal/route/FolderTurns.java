package dev.skiff.internal.route;

import dev.skiff.internal.spark.Interrupts;
import dev.skiff.internal.spark.source.Overwrite;
import dev.skiff.internal.spark.state.ApplicationScope;
import dev.skiff.internal.spark.task.Cancellation;
import dev.skiff.internal.spark.task.Executions;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/**
 * Has the writes of a local application to one folder take turns. They share its {@code
 * _temporary}, which the first to commit deletes with the others' files in it.
 */
final class FolderTurns {
  /** Nothing reports the end of an execution at once, so a write that must wait asks again. */
  private static final Duration PAUSE = Duration.ofMillis(2);

  /** The execution whose turn it is, until it ends. */
  private final Map<Object, Long> writers = new ConcurrentHashMap<>();

  private FolderTurns() {}

  /** Call within the write's execution. */
  static void await(SparkSession session, Path folder) {
    ApplicationScope.of(session)
        .part(FolderTurns.class, FolderTurns::new)
        .take(
            session,
            Overwrite.realPath(folder).map(Object.class::cast).orElse(folder),
            Executions.currentId(session).orElseThrow());
  }

  private void take(SparkSession session, Object folder, Long execution) {
    if (tryTake(folder, execution)) {
      return;
    }
    try (Cancellation cancellation = Cancellation.watch(session)) {
      while (!tryTake(folder, execution)) {
        cancellation.throwIfRequested();
        Interrupts.throwIfInterrupted();
        LockSupport.parkNanos(PAUSE.toNanos());
      }
    }
  }

  private boolean tryTake(Object folder, Long execution) {
    writers.values().removeIf(writer -> !Executions.isRunning(writer));
    return writers.computeIfAbsent(folder, free -> execution).equals(execution);
  }
}
