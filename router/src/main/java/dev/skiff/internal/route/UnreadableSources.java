package dev.skiff.internal.route;

import com.google.common.base.Throwables;
import dev.skiff.internal.plan.Reason;
import dev.skiff.internal.plan.Refusal;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.state.SessionScope;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

/**
 * The files that a cluster's driver has just failed to read. It may lack the executors' credentials
 * or network, and each further attempt could wait for a timeout.
 */
final class UnreadableSources {
  private static final Duration REMEMBERED = Duration.ofMinutes(5);

  private final boolean onCluster;
  private final Set<Object> sources =
      Collections.newSetFromMap(
          com.google.common.cache.CacheBuilder.newBuilder()
              .expireAfterWrite(REMEMBERED.toSeconds(), TimeUnit.SECONDS)
              .<Object, Boolean>build()
              .asMap());

  private UnreadableSources(boolean onCluster) {
    this.onCluster = onCluster;
  }

  static UnreadableSources of(SparkSession session) {
    return SessionScope.of(session)
        .part(UnreadableSources.class, () -> new UnreadableSources(!Sessions.isLocal(session)));
  }

  /** A failure does not say which of the plan's sources it came from, so all are suspected. */
  void learnFrom(Throwable failure, LogicalPlan plan) {
    if (onCluster
        && Throwables.getCausalChain(failure).stream().anyMatch(IOException.class::isInstance)) {
      sources.addAll(sourcesOf(plan));
    }
  }

  void refuseIfReadBy(LogicalPlan plan) {
    if (!sources.isEmpty() && sourcesOf(plan).stream().anyMatch(sources::contains)) {
      throw new Refusal(
          Reason.Code.GAVE_UP_BEFORE,
          "the driver failed to read these files less than "
              + REMEMBERED.toMinutes()
              + " minutes ago");
    }
  }

  private static List<Object> sourcesOf(LogicalPlan plan) {
    List<Object> found = new ArrayList<>();
    Trees.exists(
        plan,
        node -> {
          if (node instanceof LogicalRelation table
              && table.relation() instanceof HadoopFsRelation files) {
            found.addAll(Scala.list(files.location().rootPaths()));
          } else if (node instanceof DataSourceV2ScanRelation table) {
            found.add(table.name());
          }
          return false;
        });
    return found;
  }
}
