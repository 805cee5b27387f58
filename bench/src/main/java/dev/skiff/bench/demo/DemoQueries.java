package dev.skiff.bench.demo;

import static java.util.Comparator.comparingLong;

import dev.skiff.bench.race.Query;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.FractionalType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.VariantType;

/**
 * The questions that one asks of a new table, derived from its schema. No answer depends on the
 * order of ties, so that two answers can be compared.
 */
final class DemoQueries {
  static final String VIEW = "data";
  private static final int SAMPLE_ROWS = 1000;

  private DemoQueries() {}

  static List<Query> over(Dataset<Row> table) {
    List<StructField> plain =
        Arrays.stream(table.schema().fields())
            .filter(field -> field.dataType() instanceof AtomicType)
            .filter(field -> !(field.dataType() instanceof VariantType))
            .toList();
    Optional<StructField> measure = measure(plain);
    Optional<StructField> category =
        category(table, plain.stream().filter(f -> !Optional.of(f).equals(measure)).toList());

    List<Query> queries = new ArrayList<>();
    String first = quoted(table.schema().fields()[0]);
    queries.add(query("first rows", "SELECT * FROM data LIMIT ", ""));
    queries.add(query("count rows", "SELECT count(*), count(" + first + ") + ", " AS n FROM data"));
    category.ifPresent(field -> queries.addAll(byCategory(field)));
    measure.ifPresent(field -> queries.addAll(ofMeasure(field)));
    if (category.isPresent() && measure.isPresent()) {
      queries.addAll(measureByCategory(measure.get(), category.get()));
    }
    return queries;
  }

  private static List<Query> byCategory(StructField category) {
    return List.of(
        query(
            "rows per " + label(category),
            "SELECT %s, count(*) FROM data GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT "
                .formatted(quoted(category)),
            ""));
  }

  private static List<Query> ofMeasure(StructField measure) {
    String value = quoted(measure);
    return List.of(
        query(
            "summary of " + label(measure),
            "SELECT min(%1$s), max(%1$s), avg(double(%1$s)) FROM data WHERE %1$s <> "
                .formatted(value),
            ""),
        query(
            "largest " + label(measure),
            "SELECT %s FROM data ORDER BY 1 DESC LIMIT ".formatted(value),
            ""));
  }

  private static List<Query> measureByCategory(StructField measure, StructField category) {
    String pairs =
        "WITH pairs AS (SELECT %s AS k, double(%s) AS v FROM data) "
            .formatted(quoted(category), quoted(measure));
    return List.of(
        query(
            "average " + label(measure) + " per " + label(category),
            pairs + "SELECT k, avg(v) FROM pairs WHERE v <> ",
            " GROUP BY k ORDER BY k"),
        query(
            "top rows per " + label(category) + " (window)",
            pairs
                + "SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY v DESC) AS n"
                + " FROM pairs) WHERE n <= ",
            " ORDER BY k, n"),
        query(
            "rows near the top of their " + label(category) + " (join)",
            pairs
                + "SELECT k, count(*) FROM pairs JOIN (SELECT k, max(v) AS top FROM pairs GROUP BY"
                + " k) USING (k) WHERE v >= top - ",
            " GROUP BY k ORDER BY k"));
  }

  /** A query with a number between its two parts that differs in each run. */
  private static Query query(String name, String before, String after) {
    return Query.sql(name, run -> before + (5 + run) + after);
  }

  /** The last fractional column, or else the last numeric one, since keys tend to come first. */
  private static Optional<StructField> measure(List<StructField> fields) {
    return last(fields, FractionalType.class).or(() -> last(fields, NumericType.class));
  }

  private static Optional<StructField> last(List<StructField> fields, Class<?> type) {
    return fields.stream().filter(field -> type.isInstance(field.dataType())).reduce((a, b) -> b);
  }

  /** The column whose first rows come closest to having five different values. */
  private static Optional<StructField> category(Dataset<Row> table, List<StructField> fields) {
    List<Row> sample = table.takeAsList(SAMPLE_ROWS);
    return fields.stream()
        .min(
            comparingLong(
                field -> {
                  int column = table.schema().fieldIndex(field.name());
                  long values = sample.stream().map(row -> row.get(column)).distinct().count();
                  return values == 1 ? Long.MAX_VALUE : Math.abs(values - 5);
                }));
  }

  private static String quoted(StructField field) {
    return "`" + field.name().replace("`", "``") + "`";
  }

  private static String label(StructField field) {
    return StringUtils.abbreviate(field.name().replaceAll("\\p{Cntrl}", " "), 24);
  }
}
