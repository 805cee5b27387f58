package dev.skiff.it.fuzz;

import static dev.skiff.it.fuzz.QueryGenerator.concat;
import static dev.skiff.it.fuzz.QueryGenerator.list;

import dev.skiff.it.fuzz.Relation.Order;
import dev.skiff.it.fuzz.Template.Kind;
import java.util.List;

/** Shapes with scalar, IN, EXISTS and lateral subqueries, correlated or not. */
final class SubqueryShapes {
  private final QueryGenerator generator;
  private final Choices choices;
  private final Relation outer;
  private final Relation inner;

  private SubqueryShapes(QueryGenerator generator) {
    this.generator = generator;
    this.choices = generator.choices();
    this.outer = generator.relation();
    this.inner = generator.relationToPairWith(outer.mostRows());
  }

  static Relation inFilter(QueryGenerator generator) {
    SubqueryShapes shapes = new SubqueryShapes(generator);
    Choices choices = shapes.choices;
    String condition =
        shapes.test()
            + choices.maybe(
                35,
                () -> choices.oneOf(" OR ", " AND ") + generator.over(shapes.outer).predicate());
    return shapes.select(List.of(), " WHERE " + condition);
  }

  static Relation inProjection(QueryGenerator generator) {
    SubqueryShapes shapes = new SubqueryShapes(generator);
    Column value =
        shapes.choices.percent(30) ? new Column(shapes.test(), Type.BOOLEAN) : shapes.scalar();
    return shapes.select(List.of(value), "");
  }

  static Relation lateral(QueryGenerator generator) {
    SubqueryShapes shapes = new SubqueryShapes(generator);
    Relation inner = shapes.inner;
    Relation side = generator.select(generator.someColumns(inner), inner, shapes.where(100));
    String join = shapes.choices.oneOf(" JOIN", " LEFT JOIN") + " LATERAL " + side.from();
    return shapes
        .select(side.columns(), join)
        .withMostRows(shapes.outer.mostRows() * (inner.mostRows() + 1));
  }

  private Relation select(List<Column> extra, String clauses) {
    return generator
        .select(concat(extra, generator.someColumns(outer)), outer, clauses)
        .withOrder(Order.UNSPECIFIED);
  }

  private String test() {
    String not = choices.oneOf("", "NOT ");
    Expressions outside = generator.over(outer);
    return switch (choices.below(5)) {
      case 0, 1 -> not + "EXISTS (SELECT 1 FROM " + inner.from() + where(90) + ")";
      case 2, 3 -> {
        List<Column> keys = choices.several(1, choices.percent(25) ? 2 : 1, outside::key);
        List<Column> candidates =
            keys.stream().map(key -> generator.over(inner).key(List.of(key.type()))).toList();
        yield "(%s) %sIN (SELECT %s FROM %s%s)"
            .formatted(list(keys), not, list(candidates), inner.from(), where(30));
      }
      default -> {
        Column scalar = scalar();
        yield scalar.type() == Type.MAP
            ? scalar + " IS NULL"
            : outside.of(scalar.type()) + choices.oneOf(" = ", " < ", " >= ") + scalar;
      }
    };
  }

  private Column scalar() {
    // With no aggregate, a second row is an error.
    Expressions inside = generator.over(inner);
    Column value = choices.percent(10) ? inside.column() : inside.call(Kind.AGGREGATE, "");
    return new Column("(SELECT " + value + " FROM " + inner.from() + where(60) + ")", value.type());
  }

  private String where(int correlatedPercent) {
    return choices.percent(correlatedPercent)
        ? " WHERE " + JoinShapes.condition(generator, outer, inner)
        : choices.maybe(40, () -> " WHERE " + generator.over(inner).predicate());
  }
}
