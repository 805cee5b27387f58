package dev.skiff.it.fuzz;

import static dev.skiff.it.fuzz.QueryGenerator.MOST_PAIRS;
import static dev.skiff.it.fuzz.QueryGenerator.concat;
import static dev.skiff.it.fuzz.QueryGenerator.selectText;

import dev.skiff.it.fuzz.Relation.Order;
import java.util.List;

/** Shapes that join relations. */
final class JoinShapes {
  private static final List<String> KINDS =
      List.of(
          "", "", "", "LEFT ", "LEFT ", "RIGHT ", "FULL ", "LEFT SEMI ", "LEFT ANTI ", "CROSS ");

  private JoinShapes() {}

  static Relation join(QueryGenerator generator) {
    Relation left = generator.relation();
    return joined(generator, left, generator.choices().oneOf(KINDS));
  }

  /** Several inner joins in a row, which an engine is free to reorder. */
  static Relation innerChain(QueryGenerator generator) {
    Relation chain = generator.relation();
    for (int joins = generator.choices().between(2, 4); joins > 0; joins--) {
      chain = joined(generator, chain, "");
    }
    return chain;
  }

  /** A common table expression that is read twice. */
  static Relation commonTable(QueryGenerator generator) {
    Relation body = generator.relationToPairWith(300);
    String name = generator.alias();
    List<Column> columns = QueryGenerator.renamed(body.columns());
    Relation left = generator.named(name, columns, body.mostRows(), body.order());
    Relation right = generator.named(name, columns, body.mostRows(), body.order());
    String kind = generator.choices().oneOf(KINDS);
    Relation both =
        combine(left, kind, right, condition(generator, left, right), pairs(left, right));
    List<Column> outputs = generator.someColumns(both);
    String query =
        "WITH %s AS (%s) %s"
            .formatted(name, selectText(body.columns(), body, ""), selectText(outputs, both, ""));
    return generator.subquery(query, outputs, both.mostRows(), Order.UNSPECIFIED);
  }

  private static Relation joined(QueryGenerator generator, Relation left, String kind) {
    Relation right = generator.relation();
    if (pairs(left, right) > MOST_PAIRS) {
      return joinedOnId(generator, left, kind);
    }
    return combine(left, kind, right, condition(generator, left, right), pairs(left, right));
  }

  /** Joins long inputs on a table's id, so that a row has two matches at most. */
  private static Relation joinedOnId(QueryGenerator generator, Relation other, String kind) {
    Choices choices = generator.choices();
    Relation table = generator.scan();
    Expressions values = generator.over(other);
    String id = table.columns().get(0).sql();
    // Hashing a column too keeps the key from folding to a constant, which would try every pair.
    String key =
        "pmod(hash(%s, %s), %d)"
            .formatted(values.key(), other.columns().get(0).sql(), table.mostRows() + 2);
    String half = other.mostRows() * 2 > MOST_PAIRS ? "" : choices.oneOf("", " DIV 2");
    String condition =
        choices.oneOf("%s = %s", "string(%s) = string(%s)").formatted(id + half, key)
            + choices.maybe(30, () -> " AND " + generator.over(other, table).predicate());
    long rows = other.mostRows() * 2 + table.mostRows();
    return choices.percent(50)
        ? combine(table, kind, other, condition, rows)
        : combine(other, kind, table, condition, rows);
  }

  private static long pairs(Relation left, Relation right) {
    return (left.mostRows() + 1) * (right.mostRows() + 1);
  }

  private static Relation combine(
      Relation left, String kind, Relation right, String condition, long mostRows) {
    String operand = right.isJoin() ? "(" + right.from() + ")" : right.from();
    String from = left.from() + " " + kind + "JOIN " + operand + " ON (" + condition + ")";
    boolean leftOnly = kind.contains("SEMI") || kind.contains("ANTI");
    List<Column> columns = leftOnly ? left.columns() : concat(left.columns(), right.columns());
    return new Relation(from, columns, leftOnly ? left.mostRows() : mostRows, Order.UNSPECIFIED);
  }

  /** Mostly equalities between the sides, sometimes with or replaced by any other predicate. */
  static String condition(QueryGenerator generator, Relation left, Relation right) {
    Choices choices = generator.choices();
    Expressions both = generator.over(left, right);
    if (choices.percent(12)) {
      return both.predicate();
    }
    return comparison(generator, left, right)
        + choices.maybe(15, () -> " AND " + comparison(generator, left, right))
        + choices.maybe(22, () -> " AND " + both.predicate());
  }

  private static String comparison(QueryGenerator generator, Relation left, Relation right) {
    Choices choices = generator.choices();
    String operator = choices.oneOf("=", "=", "=", "=", "=", "=", "<=>", "<=>", "<", "<>");
    List<Type> shared =
        right.columns().stream()
            .map(Column::type)
            .filter(type -> left.columns().stream().anyMatch(column -> column.type() == type))
            .filter(Type.ORDERED::contains)
            .toList();
    Column key = generator.over(left).key(shared.isEmpty() ? Type.ORDERED : shared);
    Expressions others = generator.over(right);
    boolean coerced = Type.NUMERIC.contains(key.type()) && choices.percent(25);
    Column other = others.key(coerced ? Type.NUMERIC : List.of(key.type()));
    String collation =
        key.type() == Type.STRING ? choices.maybe(10, () -> " COLLATE UTF8_LCASE") : "";
    return "%s %s %s%s".formatted(key + collation, operator, other, collation);
  }
}
