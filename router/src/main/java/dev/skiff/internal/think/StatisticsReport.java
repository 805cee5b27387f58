package dev.skiff.internal.think;

import com.google.common.collect.Maps;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.hook.Hooks;
import dev.skiff.internal.spark.node.Report;
import dev.skiff.internal.spark.state.ApplicationScope;
import dev.skiff.internal.spark.state.SessionScope;
import dev.skiff.internal.statistics.ColumnStatistics;
import dev.skiff.internal.statistics.SourceName;
import dev.skiff.internal.statistics.StatisticsStore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** The table function {@code skiff_statistics()}. */
final class StatisticsReport {
  private static final StructType SCHEMA =
      new StructType()
          .add("source", DataTypes.StringType, false)
          .add("column", DataTypes.StringType, false)
          .add("rows", DataTypes.LongType, false)
          .add("nulls", DataTypes.LongType, false)
          .add("distinct_values", DataTypes.LongType)
          .add("min", DataTypes.StringType)
          .add("max", DataTypes.StringType)
          .add("frequent", DataTypes.createMapType(DataTypes.StringType, DataTypes.LongType), false)
          .add("histogram", DataTypes.createArrayType(DataTypes.StringType), false)
          .add("sampled", DataTypes.BooleanType, false);

  private static final int SOURCES_PER_SESSION = 4096;

  private record Opened(Set<SourceName> sources) {}

  private StatisticsReport() {}

  /** Statistics quote the data, so a session is shown only those of sources that it has opened. */
  static Set<SourceName> openedBy(SparkSession session) {
    return SessionScope.of(session)
        .part(
            Opened.class,
            () ->
                new Opened(
                    Collections.newSetFromMap(
                        com.google.common.cache.CacheBuilder.newBuilder()
                            .maximumSize(SOURCES_PER_SESSION)
                            .<SourceName, Boolean>build()
                            .asMap())))
        .sources();
  }

  static void install(Hooks hooks) {
    hooks.tableFunction(
        "skiff_statistics",
        "_FUNC_() - What Skiff has learnt about the columns of files.",
        session -> Report.of(SCHEMA, () -> rows(session)));
  }

  private static List<Row> rows(SparkSession session) {
    List<Row> rows = new ArrayList<>();
    Maps.filterKeys(
            StatisticsStore.of(ApplicationScope.of(session)).all(), openedBy(session)::contains)
        .forEach(
            (name, source) ->
                source
                    .columns()
                    .forEach(
                        (column, summary) ->
                            rows.add(row(session, name, column, source.rows(), summary))));
    return rows;
  }

  private static Row row(
      SparkSession session, SourceName source, String name, double rows, ColumnStatistics column) {
    String zone = Sessions.conf(session).sessionLocalTimeZone();
    Function<Object, String> text =
        value ->
            Sessions.redact(
                session,
                new Cast(
                        new Literal(value, column.type()), DataTypes.StringType, Scala.option(zone))
                    .eval(null)
                    .toString());
    Map<String, Long> frequent = new LinkedHashMap<>();
    column
        .frequent()
        .forEach(
            (value, share) ->
                frequent.merge(
                    text.apply(value), Math.round(share * (1 - column.nulls()) * rows), Long::sum));
    return RowFactory.create(
        Sessions.redact(session, source.text()),
        name,
        Math.round(rows),
        Math.round(column.nulls() * rows),
        column.hasValues() ? Long.valueOf(Math.round(column.distinct())) : null,
        Optional.ofNullable(column.min()).map(text).orElse(null),
        Optional.ofNullable(column.max()).map(text).orElse(null),
        frequent,
        column.histogram().stream().map(text).toArray(String[]::new),
        column.sampled());
  }
}
