package dev.skiff.it.fuzz;

import static dev.skiff.it.fuzz.QueryGenerator.concat;
import static dev.skiff.it.fuzz.QueryGenerator.selectText;

import com.google.common.collect.Lists;
import dev.skiff.it.fuzz.Relation.Order;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Shapes in which threads or branches could share what they must not, or partitions could move. */
final class SharingShapes {
  /** Functions that keep a buffer, or their last pattern, from row to row. */
  private static final List<String> STATEFUL =
      List.of(
          "regexp_replace(%s, '[a-e0-9]+', '#')",
          "regexp_extract(%s, '([a-z]*)(.*)', 2)",
          "translate(%s, 'abc', 'xy')",
          "format_string('%%s!', %s)",
          "string(transform(split(%s, ''), c -> upper(c)))");

  private SharingShapes() {}

  /** A function with state and no column beneath it. */
  static Relation statefulOverSubquery(QueryGenerator generator) {
    Relation input = generator.relation();
    Relation inner = generator.scan();
    String scalar =
        "(SELECT max(%s) FROM %s)".formatted(generator.over(inner).of(Type.STRING), inner.from());
    String value =
        "concat_ws('-', %s, %s)"
            .formatted(
                generator.choices().oneOf(STATEFUL).formatted(scalar),
                generator.over(input).of(Type.STRING));
    return generator.select(
        concat(List.of(new Column(value, Type.STRING)), generator.someColumns(input)), input, "");
  }

  /** Two branches over one subplan, which are equal, or equal but for association. */
  static Relation repeatedSubplan(QueryGenerator generator) {
    Relation input = generator.relation();
    Expressions values = generator.over(input);
    List<String> terms =
        Stream.generate(() -> "double(" + values.of(Type.DOUBLE) + ")").limit(3).toList();
    List<Column> kept = generator.someColumns(input);
    String hint = generator.choices().oneOf("", " /*+ COALESCE(1) */", " /*+ COALESCE(2) */");
    Function<List<String>, String> branch =
        order ->
            selectText(
                    concat(List.of(new Column(String.join(" + ", order), Type.DOUBLE)), kept),
                    input,
                    "")
                .replaceFirst(" ", hint + " ");
    String query =
        branch.apply(terms)
            + " UNION ALL "
            + branch.apply(generator.choices().percent(50) ? terms : Lists.reverse(terms));
    return generator.subquery(
        query,
        concat(List.of(new Column("sum", Type.DOUBLE)), kept),
        2 * input.mostRows(),
        Order.UNSPECIFIED);
  }

  /** Seeded values above a union whose first branch may prove empty, or above an offset. */
  static Relation shiftedPartitions(QueryGenerator generator) {
    generator.noteSeesPartitions();
    Choices choices = generator.choices();
    Relation input = generator.scan();
    List<Column> kept = generator.someColumns(input);
    String filter =
        choices.oneOf(
            "",
            " WHERE hash(%s IS NULL) = 7".formatted(kept.get(0)),
            " WHERE " + generator.over(input).predicate());
    String first = selectText(kept, input, filter + choices.maybe(70, generator::limit));
    Relation rows =
        generator.subquery(
            choices.percent(70)
                ? "(" + first + ") UNION ALL " + selectText(kept, input, "")
                : first,
            kept,
            2 * input.mostRows(),
            Order.INPUT);
    Column drawn =
        choices.percent(50)
            ? new Column("rand(5)", Type.DOUBLE)
            : new Column("spark_partition_id()", Type.INT);
    return generator.select(concat(List.of(drawn), rows.columns()), rows, "");
  }
}
