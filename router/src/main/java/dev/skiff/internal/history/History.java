package dev.skiff.internal.history;

import com.google.common.collect.EvictingQueue;
import dev.skiff.internal.spark.Redaction;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.state.ApplicationScope;
import dev.skiff.internal.spark.state.SessionScope;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** The most recent queries of one session. */
public final class History {
  public static final StructType SCHEMA =
      new StructType()
          .add("id", DataTypes.LongType, false)
          .add("started", DataTypes.TimestampType, false)
          .add("query", DataTypes.StringType, false)
          .add("route", DataTypes.StringType, false)
          .add("reason", DataTypes.StringType)
          .add("rewrites", DataTypes.createArrayType(DataTypes.StringType), false)
          .add("estimated_bytes", DataTypes.LongType, false)
          .add("millis", DataTypes.DoubleType)
          .add("planning_millis", DataTypes.DoubleType)
          .add("call_site", DataTypes.StringType);

  private static final int KEPT = 1000;

  private final Queue<Entry> entries = EvictingQueue.create(KEPT);
  private long added;

  private History() {}

  static History of(SparkSession session) {
    return SessionScope.of(session).part(History.class, History::new);
  }

  public static void add(SparkSession session, Entry entry) {
    if (!entry.query.isRecorded()) {
      return;
    }
    of(session).append(entry);
    ApplicationScope application = ApplicationScope.of(session);
    Tally tally = Tally.of(application);
    Overview overview = Overview.of(application);
    Overview.Seen seen =
        new Overview.Seen(
            entry,
            entry.reason == null ? "" : Sessions.redact(session, entry.reason.toString()),
            Redaction.pattern(Sessions.conf(session)));
    tally.count(entry, seen.reason());
    overview.count(entry);
    entry.onMoreMillis =
        more -> {
          tally.addMillis(entry, seen.reason(), more);
          overview.rank(seen);
        };
    entry.onMoreMillis.accept(entry.totalMillis());
  }

  private synchronized void append(Entry entry) {
    entries.add(entry);
    added++;
  }

  synchronized long lastId() {
    return added;
  }

  synchronized List<Row> rows(long after, UnaryOperator<String> redact) {
    List<Row> rows = new ArrayList<>();
    long id = added - entries.size();
    for (Entry entry : entries) {
      if (++id <= after) {
        continue;
      }
      rows.add(
          RowFactory.create(
              id,
              entry.started,
              redact.apply(entry.query.text()),
              entry.route.toString(),
              entry.reason == null ? null : redact.apply(entry.reason.toString()),
              entry.query.rewrites().toArray(String[]::new),
              entry.query.estimatedBytes(),
              entry.millis,
              entry.planningMillis,
              entry.line.text().map(redact).orElse(null)));
    }
    return rows;
  }
}
