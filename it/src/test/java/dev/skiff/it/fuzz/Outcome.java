package dev.skiff.it.fuzz;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.skiff.internal.spark.Scala;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** What a query gave. Two outcomes are equal if the parity contract takes them for the same. */
sealed interface Outcome {
  /** Rows as text that shows every bit, and sorted unless their order is part of the answer. */
  record Rows(StructType schema, List<String> rows) implements Outcome {}

  record Failure(String errorClass, Throwable cause) implements Outcome {
    @Override
    public boolean equals(Object other) {
      return other instanceof Failure failure && errorClass.equals(failure.errorClass);
    }

    @Override
    public int hashCode() {
      return errorClass.hashCode();
    }
  }

  static Outcome of(SparkSession spark, FuzzQuery query) {
    return of(spark, query.sql(), query.ordered(), Dataset::collectAsList);
  }

  static Outcome of(
      SparkSession spark, String sql, boolean ordered, Function<Dataset<Row>, List<Row>> action) {
    try {
      Dataset<Row> frame = spark.sql(sql);
      List<String> rows = new ArrayList<>();
      action.apply(frame).forEach(row -> rows.add(text(row)));
      if (!ordered) {
        rows.sort(null);
      }
      return new Rows(frame.schema(), rows);
    } catch (Exception | AssertionError | StackOverflowError e) {
      return new Failure(Errors.classOf(e), e);
    }
  }

  /** "rows", or the error class. */
  default String kind() {
    return this instanceof Failure failure ? failure.errorClass() : "rows";
  }

  default boolean isRejectedByAnalyzer() {
    return this instanceof Failure failure && failure.cause() instanceof AnalysisException;
  }

  /** A few lines on where this outcome departs from the other. */
  default String describeAgainst(Outcome other) {
    if (this instanceof Failure failure) {
      return Errors.describe(failure.cause());
    }
    Rows mine = (Rows) this;
    String count = mine.rows().size() + " rows";
    if (!(other instanceof Rows theirs) || equals(other)) {
      return count + ": " + sample(mine.rows());
    }
    if (!mine.schema().equals(theirs.schema())) {
      return mine.schema().toDDL();
    }
    Multiset<String> unmatched = HashMultiset.create(theirs.rows());
    List<String> extra = mine.rows().stream().filter(row -> !unmatched.remove(row)).toList();
    return extra.isEmpty() && unmatched.isEmpty()
        ? count + ", in this order: " + sample(mine.rows())
        : count + ", with these on this side only: " + sample(extra);
  }

  private static String sample(List<String> rows) {
    return StringEscapeUtils.escapeJava(
        StringUtils.abbreviate(rows.stream().limit(8).collect(joining(" ")), 600));
  }

  private static String text(Object value) {
    if (value instanceof Row row) {
      return IntStream.range(0, row.size())
          .mapToObj(i -> text(row.get(i)))
          .collect(joining(", ", "(", ")"));
    }
    if (value instanceof scala.collection.Iterable<?> items) {
      return Scala.list(items).stream().map(Outcome::text).collect(joining(", ", "[", "]"));
    }
    if (value instanceof scala.Tuple2<?, ?> entry) {
      return text(entry._1()) + ": " + text(entry._2());
    }
    if (value instanceof byte[] bytes) {
      return "X'" + HexFormat.of().formatHex(bytes) + "'";
    }
    return value instanceof String string ? "'" + string + "'" : String.valueOf(value);
  }
}
