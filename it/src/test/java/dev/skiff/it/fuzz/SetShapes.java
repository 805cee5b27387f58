package dev.skiff.it.fuzz;

import static dev.skiff.it.fuzz.QueryGenerator.selectText;

import dev.skiff.it.fuzz.Relation.Order;
import java.util.List;

/** Shapes that stack rows or compare them whole. */
final class SetShapes {
  private SetShapes() {}

  static Relation combine(QueryGenerator generator) {
    Choices choices = generator.choices();
    String operator =
        choices.oneOf(
            "UNION ALL",
            "UNION ALL",
            "UNION",
            "INTERSECT",
            "INTERSECT ALL",
            "EXCEPT",
            "EXCEPT ALL");
    Relation left = generator.relation();
    Relation right = generator.relation();
    List<Column> first = choices.several(1, 3, generator.over(left)::key);
    List<Column> second =
        first.stream().map(column -> generator.over(right).key(List.of(column.type()))).toList();
    String query =
        selectText(first, left, "") + " " + operator + " " + selectText(second, right, "");
    Order order =
        operator.equals("UNION ALL")
            ? left.order().atMost(right.order()).atMost(Order.INPUT)
            : Order.UNSPECIFIED;
    return generator.subquery(query, first, left.mostRows() + right.mostRows(), order);
  }

  static Relation unpivot(QueryGenerator generator) {
    Relation input = generator.relationToPairWith(2);
    Expressions values = generator.over(input);
    Column kept = values.column();
    Column value = values.key();
    List<Column> columns = List.of(kept, value, values.key(List.of(value.type())));
    String query =
        "SELECT c0, label AS c1, cell AS c2 FROM (%s) UNPIVOT %s (cell FOR label IN (c1, c2))"
            .formatted(
                selectText(columns, input, ""),
                generator.choices().oneOf("EXCLUDE NULLS", "INCLUDE NULLS"));
    List<Column> outputs = List.of(kept, new Column("label", Type.STRING), value);
    return generator.subquery(query, outputs, input.mostRows() * 2, input.order());
  }
}
