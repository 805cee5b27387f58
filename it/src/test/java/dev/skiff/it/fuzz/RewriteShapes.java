package dev.skiff.it.fuzz;

import static dev.skiff.it.fuzz.QueryGenerator.concat;
import static dev.skiff.it.fuzz.QueryGenerator.selectText;

import dev.skiff.it.fuzz.Relation.Order;
import dev.skiff.it.fuzz.Template.Kind;
import java.util.List;

/** Shapes that the rewrites look for, at sizes on both sides of their thresholds. */
final class RewriteShapes {
  private static final List<Type> KEYS =
      List.of(
          Type.INT,
          Type.BIGINT,
          Type.TINYINT,
          Type.DOUBLE,
          Type.FLOAT,
          Type.DECIMAL,
          Type.STRING,
          Type.DATE,
          Type.TIMESTAMP);

  private RewriteShapes() {}

  static Relation longCase(QueryGenerator generator) {
    Choices choices = generator.choices();
    Relation input = generator.relation();
    Expressions values = generator.over(input);
    Column subject = values.key(KEYS);
    Type result = values.type(Type.ANY);
    boolean ranges = choices.percent(50);
    List<String> whens =
        choices.several(
            6,
            14,
            () ->
                " WHEN "
                    + (choices.percent(4) ? values.predicate() : test(choices, subject, ranges))
                    + " THEN "
                    + (choices.percent(20) ? values.of(result) : result.literal(choices, 20)));
    String otherwise = choices.maybe(60, () -> " ELSE " + values.of(result));
    Column choice = new Column("CASE" + String.join("", whens) + otherwise + " END", result);
    return generator.select(concat(List.of(choice), generator.someColumns(input)), input, "");
  }

  static Relation replacementChain(QueryGenerator generator) {
    Choices choices = generator.choices();
    Relation input = generator.relation();
    Expressions values = generator.over(input);
    Relation chain = generator.select(List.of(values.key(KEYS), values.column()), input, "");
    for (int steps = choices.between(3, 7); steps > 0; steps--) {
      Column column = chain.columns().get(0);
      String step =
          "if(%s, %s, %s)"
              .formatted(test(choices, column, false), constant(choices, column), column);
      chain =
          generator.select(
              List.of(new Column(step, column.type()), chain.columns().get(1)), chain, "");
    }
    return chain;
  }

  static Relation oredLists(QueryGenerator generator) {
    Choices choices = generator.choices();
    Relation input = generator.relation();
    Column subject = generator.over(input).key(KEYS);
    String any =
        String.join(
            " OR ",
            choices.several(
                8,
                16,
                () ->
                    subject
                        + " IN ("
                        + String.join(
                            ", ", choices.several(2, 5, () -> subject.type().literal(choices, 50)))
                        + ")"));
    return choices.percent(50)
        ? generator.select(generator.someColumns(input), input, " WHERE " + any)
        : generator.select(List.of(new Column("(" + any + ")", Type.BOOLEAN), subject), input, "");
  }

  static Relation plainPatterns(QueryGenerator generator) {
    Choices choices = generator.choices();
    Relation input = generator.relation();
    String string = generator.over(input).of(Type.STRING);
    String pattern = choices.oneOf("a", "b", " ", "ab", "[1]", "é", "\\\\.", ".");
    String split = "split(%s, '%s'%s)".formatted(string, pattern, choices.oneOf("", "", ", 2"));
    String field =
        choices.oneOf("get(%s, 1)", "%s[0]", "element_at(%s, -1)", "%s[1]").formatted(split);
    String match =
        "(%s RLIKE '%s%s%s')"
            .formatted(string, choices.oneOf("", "^"), pattern, choices.oneOf("", "$"));
    String replaced =
        "regexp_replace(%s, '%s', '%s')".formatted(string, pattern, choices.oneOf("", "xy", "$0"));
    return generator.select(
        List.of(
            new Column(field, Type.STRING),
            new Column(match, Type.BOOLEAN),
            new Column(replaced, Type.STRING)),
        input,
        "");
  }

  static Relation costlyTopN(QueryGenerator generator) {
    Relation input = generator.narrow(generator.relation());
    Column digest = new Column("md5(string(" + generator.over(input).column() + "))", Type.STRING);
    int rows = generator.choices().between(1, 3);
    String clauses = " ORDER BY " + generator.totalOrder(input) + " LIMIT " + rows;
    return generator
        .select(concat(List.of(digest), input.columns()), input, clauses)
        .withMostRows(rows)
        .withOrder(Order.UNSPECIFIED);
  }

  /** Branches that filter one table, and select from it, total it or group it. */
  static Relation unionOfFilters(QueryGenerator generator) {
    Choices choices = generator.choices();
    Relation table = generator.scan();
    Expressions values = generator.over(table);
    Column subject = values.key(KEYS);
    Column key = values.key(List.of(Type.INT, Type.STRING, Type.BOOLEAN));
    int form = choices.below(3);
    List<Column> columns =
        form == 0
            ? List.of(key, values.key())
            : concat(
                form == 1 ? List.of() : List.of(key), List.of(values.call(Kind.AGGREGATE, "")));
    List<String> branches =
        choices.several(
            2,
            5,
            () ->
                selectText(
                    concat(columns, List.of(new Column(Type.INT.literal(choices, 0), Type.INT))),
                    table,
                    " WHERE "
                        + (choices.percent(20) ? values.predicate() : test(choices, subject, true))
                        + (form == 2 ? " GROUP BY 1" : "")));
    return generator.subquery(
        String.join(" UNION ALL ", branches),
        concat(columns, List.of(new Column("label", Type.INT))),
        (table.mostRows() + 1) * branches.size(),
        form == 2 ? Order.UNSPECIFIED : Order.INPUT);
  }

  static Relation unionOfLiterals(QueryGenerator generator) {
    Choices choices = generator.choices();
    Column value = new Column("value", choices.oneOf(Type.ORDERED));
    List<String> branches =
        choices.several(2, 6, () -> "SELECT " + constant(choices, value) + " AS c0");
    return generator.subquery(
        String.join(" UNION ALL ", branches), List.of(value), branches.size(), Order.INPUT);
  }

  private static String test(Choices choices, Column subject, boolean ranges) {
    String form =
        ranges && choices.percent(70)
            ? choices.oneOf("%s < %s", "%s >= %s", "%2$s > %1$s", "%s BETWEEN %s AND %s")
            : choices.oneOf("%s = %s", "%s = %s", "%s <=> %s", "%s IN (%s, %s)", "%s IS NULL");
    return form.formatted(subject, constant(choices, subject), constant(choices, subject));
  }

  private static String constant(Choices choices, Column like) {
    return choices.percent(4) ? like.type().cast("NULL") : like.type().literal(choices, 30);
  }
}
