package dev.skiff.internal.spark.ui;

import dev.skiff.internal.spark.Redaction;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.reach.Reach;
import dev.skiff.internal.spark.state.ApplicationScope;
import dev.skiff.internal.spark.task.Executions;
import dev.skiff.internal.spark.version.Defaults;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkPlanInfo;
import org.apache.spark.sql.execution.metric.SQLMetricInfo;
import org.apache.spark.sql.execution.ui.SparkListenerDriverAccumUpdates;
import org.apache.spark.sql.execution.ui.SparkListenerSQLAdaptiveExecutionUpdate;
import org.apache.spark.util.AccumulatorContext;
import org.slf4j.LoggerFactory;
import scala.Tuple2;

/**
 * Puts the engine's operators and their figures into the SQL tab, as adaptive execution puts its
 * final plan there. The work is done on the thread that serves the UI's listeners, and not on the
 * query's.
 */
public final class SqlTab extends SparkListener {
  private record Finished(
      long executionId,
      QueryExecution execution,
      SparkPlan node,
      Supplier<ShownOperator> operators,
      SparkListener tab)
      implements SparkListenerEvent {
    @Override
    public boolean logEvent() {
      return false;
    }
  }

  private SqlTab() {}

  /** Call inside an action, once its node has run. It shows only if that node is the whole plan. */
  public static void show(SparkSession session, SparkPlan node, Supplier<ShownOperator> operators) {
    SparkContext context = session.sparkContext();
    if (context.ui().isEmpty() || !Reach.WEB_UI.isOpen(Sessions.conf(session))) {
      return;
    }
    var tab = Sessions.classic(session).sharedState().statusStore().listener();
    QueryExecution execution = Executions.current(session).orElse(null);
    if (tab.isDefined() && execution != null) {
      ApplicationScope.of(context).part(SqlTab.class, () -> listen(context));
      long id = Long.parseLong(context.getLocalProperty(SQLExecution.EXECUTION_ID_KEY()));
      context.listenerBus().post(new Finished(id, execution, node, operators, tab.get()));
    }
  }

  private static SqlTab listen(SparkContext context) {
    SqlTab listener = new SqlTab();
    context.listenerBus().addToStatusQueue(listener);
    return listener;
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    try {
      if (event instanceof Finished run && run.execution().executedPlan() == run.node()) {
        update(run);
      }
    } catch (LinkageError | StackOverflowError e) {
      // On this thread, Spark would stop the application.
      LoggerFactory.getLogger(SqlTab.class)
          .warn("The SQL tab shows a local query as one node", Redaction.withoutMessages(e));
    }
  }

  private static void update(Finished run) {
    ShownOperator root = run.operators().get();
    List<Tuple2<Object, Object>> values = new ArrayList<>();
    String name = run.node().nodeName();
    SparkPlanInfo graph = info(name, name, List.of(info(root, values)), List.of());
    String text = "== Physical Plan ==\n" + name + "\n" + root.treeString();
    run.tab()
        .onOtherEvent(new SparkListenerSQLAdaptiveExecutionUpdate(run.executionId(), text, graph));
    run.tab()
        .onOtherEvent(new SparkListenerDriverAccumUpdates(run.executionId(), Scala.seq(values)));
  }

  private static SparkPlanInfo info(ShownOperator operator, List<Tuple2<Object, Object>> values) {
    List<SQLMetricInfo> metrics = new ArrayList<>();
    operator.work.ifPresent(
        work -> {
          metrics.add(metric("number of output rows", "sum", work.rows(), values));
          metrics.add(metric("microseconds", "sum", work.nanos() / 1000, values));
          metrics.add(metric("peak memory", "size", work.peakBytes(), values));
          if (work.pieces() > 0) {
            metrics.add(metric("cache hits", "sum", work.cacheHits(), values));
            metrics.add(metric("cache misses", "sum", work.pieces() - work.cacheHits(), values));
          }
        });
    List<SparkPlanInfo> inputs =
        operator.inputs.stream().map(input -> info(input, values)).toList();
    return info(operator.nodeName(), operator.simpleString(0), inputs, metrics);
  }

  private static SparkPlanInfo info(
      String name, String text, List<SparkPlanInfo> inputs, List<SQLMetricInfo> metrics) {
    return Defaults.construct(
        SparkPlanInfo.class, name, text, Scala.seq(inputs), Scala.emptyMap(), Scala.seq(metrics));
  }

  private static SQLMetricInfo metric(
      String name, String kind, long value, List<Tuple2<Object, Object>> values) {
    long id = AccumulatorContext.newId();
    values.add(new Tuple2<>(id, value));
    return new SQLMetricInfo(name, id, kind);
  }
}
