package dev.skiff.internal.spark.version;

import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.spark.SparkContext;
import org.apache.spark.errors.SparkCoreErrors;
import org.apache.spark.scheduler.ActiveJob;
import org.apache.spark.scheduler.DAGScheduler;
import org.apache.spark.scheduler.JobGroupCancelled;
import org.apache.spark.scheduler.JobTagCancelled;
import org.apache.spark.util.ThreadUtils;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.concurrent.Promise;
import scala.jdk.javaapi.CollectionConverters;

/** Reads the requests to cancel jobs that reach Spark 4's scheduler. */
public final class CancelRequests {
  private CancelRequests() {}

  /** Whether {@code cancelJobGroupAndFutureJobs} has named this group. */
  public static boolean staysCancelled(DAGScheduler scheduler, String group) {
    return scheduler.cancelledJobGroups().contains(group);
  }

  public static boolean cancelsFutureJobs(JobGroupCancelled request) {
    return request.cancelFutureJobs();
  }

  public static String reason(JobGroupCancelled request) {
    return request.reason().getOrElse(() -> "part of cancelled job group " + request.groupId());
  }

  public static String reason(JobTagCancelled request) {
    return request.reason().getOrElse(() -> "part of cancelled job tags " + request.tagName());
  }

  /** Returns what the caller of a cancelled job gets. */
  public static Throwable error(int job, String reason) {
    return SparkCoreErrors.sparkJobCancelled(job, reason, null);
  }

  /**
   * Returns a request that also reports work with these properties, since {@code interruptAll} and
   * {@code interruptTag} return the execution ids of the jobs reported.
   */
  public static JobTagCancelled reportingAlso(
      JobTagCancelled request, SparkContext context, int job, List<Properties> local) {
    if (local.isEmpty() || request.cancelledJobs().isEmpty()) {
      return request;
    }
    Promise<Seq<ActiveJob>> real = Promise.apply();
    request
        .cancelledJobs()
        .get()
        .completeWith(
            real.future().map(jobs -> with(jobs, context, job, local), ThreadUtils.sameThread()));
    return new JobTagCancelled(request.tagName(), request.reason(), Option.apply(real));
  }

  @SuppressWarnings("unchecked") // The class of the jobs depends on the release.
  private static Seq<ActiveJob> with(
      Seq<ActiveJob> jobs, SparkContext context, int job, List<Properties> local) {
    List<Object> all = new ArrayList<>(CollectionConverters.asJava(jobs));
    local.forEach(
        properties -> all.add(((Spark40) Shim.RUNNING).cancelledJob(context, job, properties)));
    return CollectionConverters.asScala((List<ActiveJob>) (List<?>) all).toList();
  }
}
