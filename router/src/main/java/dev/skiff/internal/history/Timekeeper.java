package dev.skiff.internal.history;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.state.ApplicationScope;
import dev.skiff.internal.spark.task.Executions;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.spark.rdd.RDD;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.StageInfo;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;

/**
 * Times what Spark does for the history's queries. The jobs on an RDD may come long after its query
 * has handed it out.
 */
public final class Timekeeper extends SparkListener {
  private static final int FOLLOWED = 256;

  private record Job(long started, Set<Entry> entries) {}

  private final Tally tally;

  private final Map<Integer, Entry> ofRdd = recent();
  private final Map<Long, Entry> ofExecution = recent();
  private final Map<Integer, Job> running = recent();
  private long busySince;

  private Timekeeper(ApplicationScope application) {
    tally = Tally.of(application);
  }

  private static <K, V> Map<K, V> recent() {
    return com.google.common.cache.CacheBuilder.newBuilder()
        .concurrencyLevel(1)
        .maximumSize(FOLLOWED)
        .<K, V>build()
        .asMap();
  }

  public static Timekeeper of(SparkSession session) {
    return of(ApplicationScope.of(session));
  }

  @CanIgnoreReturnValue
  public static Timekeeper of(ApplicationScope application) {
    return application.part(
        Timekeeper.class,
        () -> {
          Timekeeper timekeeper = new Timekeeper(application);
          if (!application.context().isStopped()) {
            application.context().addSparkListener(timekeeper);
          }
          return timekeeper;
        });
  }

  /** Counts the time of each job that reads an RDD towards an entry. */
  @CanIgnoreReturnValue
  public <T> RDD<T> follow(RDD<T> rdd, Entry entry) {
    ofRdd.put(rdd.id(), entry);
    return rdd;
  }

  /** Counts the rest of this thread's execution towards an entry. */
  public void followExecution(SparkSession session, Entry entry) {
    Executions.currentId(session).ifPresent(id -> ofExecution.put(id, entry));
  }

  /** Notes the end of an action that Spark has run. Its time includes most of the planning. */
  void finish(Entry entry, String action, QueryExecution execution, long nanos) {
    if (action.equals("rdd")) {
      follow(execution.toRdd(), entry);
    }
    entry.plannedIn(execution);
    long planning = 0;
    for (String phase :
        List.of(QueryPlanningTracker.OPTIMIZATION(), QueryPlanningTracker.PLANNING())) {
      planning +=
          Scala.optional(execution.tracker().phases().get(phase))
              .map(each -> each.durationMs())
              .orElse(0L);
    }
    entry.took(Math.max(0, nanos - TimeUnit.MILLISECONDS.toNanos(planning)));
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (event instanceof SparkListenerSQLExecutionEnd end) {
      Entry entry = ofExecution.remove(end.executionId());
      if (entry != null && entry.millis == null) {
        entry.took(TimeUnit.MILLISECONDS.toNanos(end.time() - entry.started.toEpochMilli()));
      }
    }
  }

  @Override
  public void onJobStart(SparkListenerJobStart job) {
    Set<Entry> entries = new HashSet<>();
    for (StageInfo stage : Scala.list(job.stageInfos())) {
      Scala.list(stage.rddInfos())
          .forEach(rdd -> Optional.ofNullable(ofRdd.get(rdd.id())).ifPresent(entries::add));
    }
    busySince = running.isEmpty() ? job.time() : busySince;
    running.put(job.jobId(), new Job(job.time(), entries));
  }

  @Override
  public void onJobEnd(SparkListenerJobEnd end) {
    Job job = running.remove(end.jobId());
    if (job != null) {
      job.entries()
          .forEach(entry -> entry.took(TimeUnit.MILLISECONDS.toNanos(end.time() - job.started())));
      tally.addJobMillis(Math.max(0, end.time() - busySince));
      busySince = Math.max(busySince, end.time());
    }
  }
}
