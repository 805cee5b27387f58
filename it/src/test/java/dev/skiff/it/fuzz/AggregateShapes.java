package dev.skiff.it.fuzz;

import static dev.skiff.it.fuzz.QueryGenerator.concat;
import static dev.skiff.it.fuzz.QueryGenerator.list;
import static dev.skiff.it.fuzz.QueryGenerator.selectText;

import dev.skiff.it.fuzz.Relation.Order;
import dev.skiff.it.fuzz.Template.Kind;
import java.util.ArrayList;
import java.util.List;

/** Shapes that group rows. */
final class AggregateShapes {
  private AggregateShapes() {}

  static Relation groupBy(QueryGenerator generator) {
    Choices choices = generator.choices();
    Relation input = generator.relation();
    Expressions values = generator.over(input);
    List<Column> keys = choices.percent(75) ? choices.several(1, 3, values::key) : List.of();
    // Keys go by position, since a key that is an integer literal would be read as one anyway.
    List<String> grouping = new ArrayList<>();
    keys.forEach(key -> grouping.add(String.valueOf(grouping.size() + 1)));
    if (choices.percent(6)) {
      // Not selected: which of two equal spellings stands for the group depends on row order.
      grouping.add("collate(" + values.of(Type.STRING) + ", 'UTF8_LCASE')");
    }
    String clauses =
        choices.maybe(25, () -> " WHERE " + values.predicate())
            + (grouping.isEmpty() ? "" : " GROUP BY " + list(grouping))
            + choices.maybe(10, () -> " HAVING count(*) " + choices.oneOf("> 1", "= 1", "< 4"));
    return generator
        .select(concat(keys, calls(generator, input)), input, clauses)
        .withMostRows(grouping.isEmpty() ? 1 : input.mostRows())
        .withOrder(Order.UNSPECIFIED);
  }

  static Relation groupingSets(QueryGenerator generator) {
    Choices choices = generator.choices();
    Relation input = generator.relationToPairWith(4);
    List<Column> keys = plainKeys(generator, input, 2);
    if (keys.isEmpty()) {
      return input;
    }
    String sets = choices.oneOf("ROLLUP (%s)", "CUBE (%s)", "GROUPING SETS ((%1$s), (%2$s), ())");
    List<Column> outputs = new ArrayList<>(keys);
    outputs.add(new Column("grouping_id()", Type.BIGINT));
    outputs.addAll(calls(generator, input));
    return generator
        .select(outputs, input, " GROUP BY " + sets.formatted(list(keys), keys.get(0)))
        .withMostRows(input.mostRows() * 4)
        .withOrder(Order.UNSPECIFIED);
  }

  static Relation distinct(QueryGenerator generator) {
    Relation input = generator.relation();
    List<Column> keys = generator.choices().several(1, 4, generator.over(input)::key);
    String query = selectText(keys, input, "").replaceFirst(" ", " DISTINCT ");
    return generator.subquery(query, keys, input.mostRows(), Order.UNSPECIFIED);
  }

  static Relation pivot(QueryGenerator generator) {
    Relation input = generator.relation();
    Expressions values = generator.over(input);
    Column key = values.key();
    List<Column> columns =
        List.of(
            key,
            new Column(values.of(Type.STRING), Type.STRING),
            new Column(values.of(Type.INT), Type.INT));
    String query =
        "SELECT * FROM (%s) PIVOT (%s(c2) FOR c1 IN ('a' AS c1, '' AS c2, NULL AS c3))"
            .formatted(selectText(columns, input, ""), generator.choices().oneOf("sum", "count"));
    Column cell = new Column("cell", Type.BIGINT);
    return generator.subquery(
        query, List.of(key, cell, cell, cell), input.mostRows(), Order.UNSPECIFIED);
  }

  private static List<Column> plainKeys(QueryGenerator generator, Relation input, int most) {
    return generator.someColumns(input).stream()
        .filter(column -> column.type() != Type.MAP)
        .limit(most)
        .toList();
  }

  /** DISTINCT shuffles the input, so it rules out whatever depends on the input's order. */
  private static List<Column> calls(QueryGenerator generator, Relation input) {
    Choices choices = generator.choices();
    List<Kind> kinds = new ArrayList<>(List.of(Kind.AGGREGATE));
    if (choices.percent(25)) {
      kinds.add(Kind.DISTINCT);
    } else if (input.order() == Order.ONE_PARTITION) {
      kinds.addAll(List.of(Kind.ORDER_DEPENDENT, Kind.ONE_PARTITION));
    } else if (input.isOrdered()) {
      kinds.addAll(List.of(Kind.AGGREGATE, Kind.ORDER_DEPENDENT));
    }
    Expressions values = generator.over(input);
    return choices.several(
        1,
        4,
        () ->
            values.call(
                choices.oneOf(kinds),
                choices.maybe(15, () -> " FILTER (WHERE " + values.predicate() + ")")));
  }
}
