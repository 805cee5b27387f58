package dev.skiff.it.programs;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.skiff.internal.spark.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.util.QueryExecutionListener;

/** What a session's query listener hears. */
final class Events extends SparkListener implements QueryExecutionListener {
  /** The end of a query, with the metrics of its {@code observe} calls. */
  record Event(String text, Map<String, Row> metrics) {}

  /** Follows the events so far through the bus, whose own way to wait sleeps 10 ms at a time. */
  private record Marker(CountDownLatch arrived) implements SparkListenerEvent {}

  private final SparkContext context;
  private final BlockingQueue<Event> heard = new LinkedBlockingQueue<>();

  private Events(SparkContext context) {
    this.context = context;
  }

  static Events of(SparkSession spark) {
    Events events = new Events(spark.sparkContext());
    spark.listenerManager().register(events);
    spark.sparkContext().addSparkListener(events);
    return events;
  }

  /** The events since the last call. */
  List<Event> take() {
    Marker marker = new Marker(new CountDownLatch(1));
    context.listenerBus().post(marker);
    Uninterruptibles.awaitUninterruptibly(marker.arrived);
    List<Event> events = new ArrayList<>();
    heard.drainTo(events);
    return events;
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (event instanceof Marker marker) {
      marker.arrived.countDown();
    }
  }

  @Override
  @SuppressWarnings("GuardedBy") // The method takes that lock itself.
  public void onSuccess(String action, QueryExecution query, long nanos) {
    heard.add(new Event(action + " succeeded", new TreeMap<>(Scala.map(query.observedMetrics()))));
  }

  @Override
  public void onFailure(String action, QueryExecution query, Exception error) {
    heard.add(new Event(action + " failed", Map.of()));
  }
}
