package dev.skiff.it.fuzz;

import static dev.skiff.it.fuzz.QueryGenerator.concat;
import static dev.skiff.it.fuzz.QueryGenerator.list;
import static dev.skiff.it.fuzz.QueryGenerator.selectText;

import dev.skiff.it.fuzz.Relation.Order;
import java.util.List;
import java.util.stream.IntStream;

/** Shapes that compute, drop, multiply or move single rows. */
final class RowShapes {
  private RowShapes() {}

  static Relation project(QueryGenerator generator) {
    Relation input = generator.relation();
    List<Column> computed = generator.choices().several(1, 5, generator.over(input)::any);
    return generator.select(concat(computed, generator.someColumns(input)), input, "");
  }

  static Relation filter(QueryGenerator generator) {
    Relation input = generator.relation();
    String condition = generator.over(input).predicate();
    return generator.select(generator.someColumns(input), input, " WHERE " + condition);
  }

  static Relation limit(QueryGenerator generator) {
    Relation input = generator.relation();
    if (!input.isOrdered()) {
      return input;
    }
    return generator.select(generator.someColumns(input), input, generator.limit());
  }

  static Relation topN(QueryGenerator generator) {
    Relation input = generator.relation();
    return firstSorted(generator, input, generator.choices().between(1, 12), generator.offset());
  }

  static Relation firstSorted(QueryGenerator generator, Relation input, long rows, String offset) {
    Relation narrow = generator.narrow(input);
    String clauses = " ORDER BY " + generator.totalOrder(narrow) + " LIMIT " + rows + offset;
    return generator
        .select(narrow.columns(), narrow, clauses)
        .withMostRows(rows)
        .withOrder(Order.UNSPECIFIED);
  }

  static Relation generate(QueryGenerator generator) {
    record Call(String sql, Type... outputs) {}
    Relation input = generator.relationToPairWith(4);
    Expressions values = generator.over(input);
    Choices choices = generator.choices();
    Type type = values.type(Type.ANY);
    Call call =
        switch (choices.below(6)) {
          case 0 -> new Call("explode(" + values.of(Type.INT_ARRAY) + ")", Type.INT);
          case 1 ->
              new Call("posexplode(" + values.of(Type.STRING_ARRAY) + ")", Type.INT, Type.STRING);
          case 2 -> new Call("explode(" + values.of(Type.MAP) + ")", Type.STRING, Type.INT);
          case 3 ->
              new Call("inline(array(" + values.of(Type.STRUCT) + "))", Type.INT, Type.STRING);
          case 4 -> new Call("explode(split(" + values.of(Type.STRING) + ", ',', 4))", Type.STRING);
          default ->
              new Call("explode(array(" + values.of(type) + ", " + values.of(type) + "))", type);
        };
    String alias = generator.alias();
    List<Column> outputs =
        IntStream.range(0, call.outputs().length)
            .mapToObj(i -> new Column(alias + "_" + i, call.outputs()[i]))
            .toList();
    String view =
        " LATERAL VIEW %s%s %s AS %s"
            .formatted(choices.oneOf("", "OUTER "), call.sql(), alias, list(outputs));
    return generator
        .select(concat(outputs, generator.someColumns(input)), input, view)
        .withMostRows(input.mostRows() * 4);
  }

  static Relation repartition(QueryGenerator generator) {
    Relation input = generator.relation();
    Choices choices = generator.choices();
    String key = generator.over(input).key().sql();
    String clause = choices.oneOf("", " DISTRIBUTE BY " + key, " SORT BY isnull(" + key + ")");
    String hint = choices.oneOf("COALESCE(1)", "REPARTITION(1)", "REPARTITION(3)", "REBALANCE");
    List<Column> outputs = generator.someColumns(input);
    String query = selectText(outputs, input, clause).replaceFirst(" ", " /*+ " + hint + " */ ");
    return generator.subquery(query, outputs, input.mostRows(), Order.UNSPECIFIED);
  }

  /** Values that follow from a table's partitions, which Skiff has to reproduce. */
  static Relation partitionDependent(QueryGenerator generator) {
    generator.noteSeesPartitions();
    Relation input = generator.scan();
    Choices choices = generator.choices();
    Column value =
        choices.oneOf(
            List.of(
                new Column("rand(7)", Type.DOUBLE),
                new Column("spark_partition_id()", Type.INT),
                new Column("monotonically_increasing_id()", Type.BIGINT)));
    String filter = choices.maybe(40, () -> " WHERE " + generator.over(input).predicate());
    Relation numbered =
        generator.select(concat(List.of(value), generator.someColumns(input)), input, filter);
    String sample = choices.oneOf("", " TABLESAMPLE (60 PERCENT) REPEATABLE (3)");
    String query = selectText(numbered.columns(), numbered, "");
    return generator.named(
        "(" + query + ")" + sample,
        QueryGenerator.renamed(numbered.columns()),
        input.mostRows(),
        input.order());
  }
}
