package dev.skiff.it.fuzz;

import static java.util.stream.Collectors.joining;

import dev.skiff.it.fuzz.Relation.Order;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Nests shapes into a query. Each shape uses order-dependent features only where its input has a
 * known order, so answers can be compared exactly, with no tolerance.
 */
final class QueryGenerator {
  /** The most pairs of rows that a join or a subquery may have to look at. */
  static final long MOST_PAIRS = 100_000;

  private static final List<Function<QueryGenerator, Relation>> SHAPES =
      Stream.of(
              shape(1, QueryGenerator::scan),
              shape(12, RowShapes::project),
              shape(10, RowShapes::filter),
              shape(2, RowShapes::limit),
              shape(3, RowShapes::topN),
              shape(3, RowShapes::generate),
              shape(1, RowShapes::repartition),
              shape(1, RowShapes::partitionDependent),
              shape(12, AggregateShapes::groupBy),
              shape(2, AggregateShapes::groupingSets),
              shape(2, AggregateShapes::distinct),
              shape(1, AggregateShapes::pivot),
              shape(7, WindowShapes::windows),
              shape(2, WindowShapes::topPerGroup),
              shape(10, JoinShapes::join),
              shape(2, JoinShapes::innerChain),
              shape(1, JoinShapes::commonTable),
              shape(4, SubqueryShapes::inFilter),
              shape(2, SubqueryShapes::inProjection),
              shape(1, SubqueryShapes::lateral),
              shape(2, SharingShapes::statefulOverSubquery),
              shape(2, SharingShapes::repeatedSubplan),
              shape(2, SharingShapes::shiftedPartitions),
              shape(4, SetShapes::combine),
              shape(1, SetShapes::unpivot),
              shape(2, RewriteShapes::longCase),
              shape(1, RewriteShapes::replacementChain),
              shape(1, RewriteShapes::oredLists),
              shape(1, RewriteShapes::plainPatterns),
              shape(1, RewriteShapes::costlyTopN),
              shape(4, RewriteShapes::unionOfFilters),
              shape(1, RewriteShapes::unionOfLiterals))
          .flatMap(List::stream)
          .toList();

  private final Choices choices;
  private final List<Table> tables;
  private int depth;
  private int aliases;
  private boolean seesPartitions;

  private QueryGenerator(Choices choices, List<Table> tables) {
    this.choices = choices;
    this.tables = tables;
  }

  static FuzzQuery query(Choices choices, List<Table> tables) {
    return new QueryGenerator(choices, tables).query();
  }

  private static List<Function<QueryGenerator, Relation>> shape(
      int weight, Function<QueryGenerator, Relation> shape) {
    return Collections.nCopies(weight, shape);
  }

  private FuzzQuery query() {
    Relation relation = relation();
    boolean sorted = choices.percent(20);
    if (sorted) {
      relation = narrow(relation);
    }
    String sql = "SELECT " + list(relation.columns()) + " FROM " + relation.from();
    if (sorted) {
      sql += " ORDER BY " + totalOrder(relation) + choices.maybe(40, this::limit);
    }
    return new FuzzQuery(sql, sorted || relation.isOrdered(), seesPartitions, choices.recorded());
  }

  Choices choices() {
    return choices;
  }

  void noteSeesPartitions() {
    seesPartitions = true;
  }

  /** Any shape. The deeper it is nested, the likelier it is a plain table. */
  Relation relation() {
    int shapePercent = List.of(100, 45, 25, 10, 0).get(depth++);
    Relation relation =
        choices.nested(
            "relation",
            () -> choices.percent(shapePercent) ? choices.oneOf(SHAPES).apply(this) : scan());
    depth--;
    return relation;
  }

  /** A relation small enough to pair each of its rows with that many others. */
  Relation relationToPairWith(long rows) {
    Relation relation = relation();
    return relation.mostRows() * rows <= MOST_PAIRS
        ? relation
        : RowShapes.firstSorted(this, relation, Math.max(1, Math.min(20, MOST_PAIRS / rows)), "");
  }

  Relation scan() {
    return choices.nested(
        "scan",
        () -> {
          Table table = choices.oneOf(tables);
          Order order =
              table.storage() == Table.Storage.PARQUET_FILE ? Order.ONE_PARTITION : Order.INPUT;
          return named(table.name(), table.columns(), table.rows().count(), order);
        });
  }

  /** Gives a table's name or a parenthesised query an alias, and qualifies its columns with it. */
  Relation named(String source, List<Column> columns, long mostRows, Order order) {
    String alias = alias();
    List<Column> qualified =
        columns.stream().map(c -> new Column(alias + "." + c.sql(), c.type())).toList();
    return new Relation(source + " " + alias, qualified, mostRows, order);
  }

  String alias() {
    return "q" + aliases++;
  }

  /** A subquery that selects from the input, and is taken to keep its order and number of rows. */
  Relation select(List<Column> outputs, Relation input, String clauses) {
    return subquery(selectText(outputs, input, clauses), outputs, input.mostRows(), input.order());
  }

  /** Wraps a query whose select list came from {@link #selectText}. */
  Relation subquery(String query, List<Column> outputs, long mostRows, Order order) {
    return named("(" + query + ")", renamed(outputs), mostRows, order);
  }

  static String selectText(List<Column> outputs, Relation input, String clauses) {
    return IntStream.range(0, outputs.size())
        .mapToObj(i -> outputs.get(i) + " AS c" + i)
        .collect(joining(", ", "SELECT ", " FROM " + input.from() + clauses));
  }

  static List<Column> renamed(List<Column> outputs) {
    return IntStream.range(0, outputs.size())
        .mapToObj(i -> new Column("c" + i, outputs.get(i).type()))
        .toList();
  }

  Expressions over(Relation... relations) {
    return new Expressions(
        choices, Stream.of(relations).flatMap(relation -> relation.columns().stream()).toList());
  }

  List<Column> someColumns(Relation relation) {
    return choices.several(1, 4, over(relation)::column).stream().distinct().toList();
  }

  /** The relation with a few of its columns, so that sorting by all of them takes few keys. */
  Relation narrow(Relation relation) {
    return relation.columns().size() <= 3 ? relation : select(someColumns(relation), relation, "");
  }

  /** Sort keys under which only identical rows tie. */
  String totalOrder(Relation relation) {
    List<Column> columns = new ArrayList<>(relation.columns());
    Collections.rotate(columns, choices.below(columns.size()));
    List<String> keys = new ArrayList<>();
    List<String> tieBreakers = new ArrayList<>();
    for (Column column : columns) {
      if (column.type() != Type.MAP) {
        keys.add(column + direction());
      }
      if (column.type() == Type.MAP || Type.SIGNED_ZERO.contains(column.type())) {
        tieBreakers.add("string(" + column + ")");
      }
    }
    keys.addAll(tieBreakers);
    return list(keys);
  }

  String direction() {
    return choices.oneOf("", "", " DESC", " DESC", " NULLS LAST", " DESC NULLS FIRST");
  }

  String limit() {
    return " LIMIT " + choices.oneOf("3", "1", "0", "5", "10", "4097") + offset();
  }

  String offset() {
    return choices.maybe(20, () -> " OFFSET " + choices.oneOf("1", "2", "7", "4096"));
  }

  static String list(List<?> items) {
    return items.stream().map(Object::toString).collect(joining(", "));
  }

  static <T> List<T> concat(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
