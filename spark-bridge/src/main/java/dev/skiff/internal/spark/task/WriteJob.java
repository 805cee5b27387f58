package dev.skiff.internal.spark.task;

import com.google.common.base.Suppliers;
import com.google.common.collect.MapMaker;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.reach.Reach;
import dev.skiff.internal.spark.state.ApplicationScope;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkDriverExecutionException;
import org.apache.spark.scheduler.JobSubmitted;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.jspecify.annotations.Nullable;

/**
 * The job of a small write, whose tasks run in the driver in place of the scheduler's. They are the
 * writer's own, and ask the same coordinator before they commit.
 */
public final class WriteJob implements AutoCloseable {
  /** Far above the numbers of the scheduler's stages, which share the coordinator. */
  private static final int FIRST_STAGE = 1 << 30;

  /** What runs the write jobs of each execution that has been admitted. */
  private record Admitted(Map<QueryExecution, Consumer<WriteJob>> runners, AtomicInteger stages) {
    static Admitted of(SparkContext context) {
      return ApplicationScope.of(context)
          .part(
              Admitted.class,
              () ->
                  new Admitted(
                      new MapMaker().weakKeys().makeMap(), new AtomicInteger(FIRST_STAGE)));
    }
  }

  private final JobSubmitted job;
  private final SparkSession session;
  private final int stage;
  private final Map<Integer, Optional<Object>> results = new ConcurrentSkipListMap<>();
  private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
  private final Supplier<Supplier<JobWork>> work;

  private WriteJob(JobSubmitted job, SparkSession session, int stage) {
    this.job = job;
    this.session = session;
    this.stage = stage;
    work = Suppliers.memoize(() -> new TaskEnvironment(session).ship(JobWork.of(job)));
    session
        .sparkContext()
        .env()
        .outputCommitCoordinator()
        .stageStart(stage, job.finalRDD().getNumPartitions() - 1);
  }

  /**
   * Has the write jobs of this thread's execution given to {@code runner}, which must not refer to
   * it. Under a master that retries tasks, they stay the scheduler's.
   */
  public static void admit(SparkSession session, Consumer<WriteJob> runner) {
    SparkContext context = session.sparkContext();
    if (context.isLocal()
        && !Sessions.retriesTasks(session)
        && Reach.WRITE_JOBS.isOpen(Sessions.conf(session))
        && SchedulerTap.of(session).isPresent()) {
      Executions.current(session)
          .ifPresent(execution -> Admitted.of(context).runners().put(execution, runner));
    }
  }

  /**
   * Runs a job here if it was admitted. Returns what the scheduler is to get in its place, if
   * anything.
   */
  static Optional<JobSubmitted> serve(SparkContext context, JobSubmitted job) {
    Admitted admitted = Admitted.of(context);
    QueryExecution execution =
        admitted.runners().isEmpty() || job.properties() == null
            ? null
            : Executions.named(job.properties().getProperty(SQLExecution.EXECUTION_ID_KEY()))
                .orElse(null);
    Consumer<WriteJob> runner = execution == null ? null : admitted.runners().get(execution);
    if (execution == null
        || runner == null
        || !isFromWriter()
        || !Lineage.isPlain(job.finalRDD())) {
      return Optional.of(job);
    }
    try (WriteJob write =
        new WriteJob(job, execution.sparkSession(), admitted.stages().incrementAndGet())) {
      try {
        runner.accept(write);
      } finally {
        // A writer cleans up after the tasks that it knows to have committed.
        write.report();
      }
      Exception failure = write.failure.get();
      if (failure != null) {
        return Optional.of(failing(context, job, failure));
      }
      context.dagScheduler().nextJobId().compareAndSet(job.jobId() + 1, job.jobId());
      return Optional.empty();
    }
  }

  private static boolean isFromWriter() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .map(StackWalker.StackFrame::getClassName)
                    .dropWhile(type -> !type.equals(SparkContext.class.getName()))
                    .dropWhile(type -> type.equals(SparkContext.class.getName()))
                    .limit(1)
                    .anyMatch(
                        type ->
                            type.endsWith("FileFormatWriter$")
                                || type.endsWith(".V2TableWriteExec")));
  }

  /**
   * A task that has written must not run twice, so the scheduler gets one that only throws. It then
   * words the error.
   */
  private static JobSubmitted failing(SparkContext context, JobSubmitted job, Exception failure) {
    return new JobSubmitted(
        job.jobId(),
        FailedJob.input(context),
        JobWork.recast(new FailedJob(failure)),
        new int[] {0},
        job.callSite(),
        job.listener(),
        job.artifactSet(),
        job.properties());
  }

  private void report() {
    try {
      results.forEach((index, result) -> job.listener().taskSucceeded(index, result.orElse(null)));
    } catch (Exception e) { // Scala throws checked exceptions undeclared.
      job.listener().jobFailed(new SparkDriverExecutionException(e));
    }
  }

  public SparkSession session() {
    return session;
  }

  public int stage() {
    return stage;
  }

  public int[] partitions() {
    return job.partitions();
  }

  /**
   * Runs the task at an index of {@link #partitions}. A failure is kept for the scheduler, and then
   * thrown.
   */
  public void run(int index, DriverTask task) {
    try {
      results.put(
          index,
          task.call(
              () -> {
                Partition partition = job.finalRDD().partitions()[job.partitions()[index]];
                return Optional.ofNullable(work.get().get().run(partition));
              }));
      task.finish();
    } catch (Exception e) { // Scala throws checked exceptions undeclared.
      failure.compareAndSet(null, e);
      throw e;
    }
  }

  public boolean hasFailed() {
    return failure.get() != null;
  }

  @Override
  public void close() {
    session.sparkContext().env().outputCommitCoordinator().stageEnd(stage);
  }
}
