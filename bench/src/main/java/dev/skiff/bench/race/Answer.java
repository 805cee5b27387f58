package dev.skiff.bench.race;

import com.google.common.collect.Comparators;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.ToPrettyString;
import org.apache.spark.sql.types.StructType;

/**
 * A query's rows, each value a Number, null, or the text of anything else. Their order is left to
 * the tests: a benchmark's queries have ties, or no ORDER BY.
 */
public record Answer(List<List<Object>> rows) implements Serializable {
  /** Two set-ups of Spark add doubles in different orders, which changes the last bits. */
  private static final double ROUNDING = 1e-9;

  /** Other engines keep more digits of a decimal quotient than Spark's six. */
  private static final double OTHER_ENGINE_ROUNDING = 1e-6;

  public static Answer of(List<Row> rows, StructType schema) {
    List<List<Object>> values = new ArrayList<>();
    for (Row row : rows) {
      values.add(IntStream.range(0, row.size()).mapToObj(i -> value(row, i, schema)).toList());
    }
    return new Answer(values);
  }

  private static Object value(Row row, int column, StructType schema) {
    Object value = row.get(column);
    if (value == null || value instanceof Number || value instanceof String) {
      return value;
    }
    // As show() does, which prints binary values by content, also inside arrays and structs.
    var type = schema.fields()[column].dataType();
    Literal literal =
        new Literal(CatalystTypeConverters.createToCatalystConverter(type).apply(value), type);
    return new ToPrettyString(literal, scala.Option.apply("UTC")).eval(null).toString();
  }

  /** Whether the rows are the same, floating-point rounding aside. */
  public boolean matches(Answer other) {
    return sameRows(sorted(), other.sorted(), false);
  }

  /** As {@link #matches}, for an engine with other numeric types. */
  public boolean matchesOtherEngine(Answer other) {
    return sameRows(sorted(), other.sorted(), true);
  }

  private List<List<Object>> sorted() {
    Comparator<Object> values =
        (left, right) ->
            left instanceof Number a && right instanceof Number b
                ? Double.compare(a.doubleValue(), b.doubleValue())
                : left.toString().compareTo(right.toString());
    return rows.stream()
        .sorted(Comparators.lexicographical(Comparator.nullsFirst(values)))
        .toList();
  }

  private static boolean sameRows(
      List<List<Object>> left, List<List<Object>> right, boolean otherEngine) {
    if (left.size() != right.size()) {
      return false;
    }
    for (int row = 0; row < left.size(); row++) {
      List<Object> a = left.get(row);
      List<Object> b = right.get(row);
      if (a.size() != b.size()
          || !IntStream.range(0, a.size()).allMatch(i -> same(a.get(i), b.get(i), otherEngine))) {
        return false;
      }
    }
    return true;
  }

  private static boolean same(Object left, Object right, boolean otherEngine) {
    if (left == null || right == null || left.equals(right)) {
      return left == null ? right == null : right != null;
    }
    if (left instanceof Number a && right instanceof Number b) {
      double gap = Math.abs(a.doubleValue() - b.doubleValue());
      double rounding = ROUNDING * Math.max(1, Math.abs(a.doubleValue()));
      if (otherEngine) {
        return gap <= rounding + OTHER_ENGINE_ROUNDING;
      }
      return a instanceof Double && b instanceof Double && Double.isFinite(gap) && gap <= rounding;
    }
    return false;
  }
}
