package dev.skiff.it.fuzz;

import static dev.skiff.it.fuzz.QueryGenerator.concat;
import static dev.skiff.it.fuzz.QueryGenerator.list;

import dev.skiff.it.fuzz.Relation.Order;
import dev.skiff.it.fuzz.Template.Kind;
import java.util.List;

/** Shapes with window functions. */
final class WindowShapes {
  /** Above this, frames that Spark recomputes for each row take too long. */
  private static final int MOST_ROWS_FOR_WIDE_FRAMES = 400;

  private static final List<Type> RANGE_KEYS =
      List.of(Type.INT, Type.BIGINT, Type.DOUBLE, Type.DECIMAL, Type.DATE);

  private final QueryGenerator generator;
  private final Choices choices;
  private final Relation input;
  private final Expressions values;
  private final boolean small;

  private WindowShapes(QueryGenerator generator) {
    this.generator = generator;
    this.choices = generator.choices();
    this.input = generator.narrow(generator.relation());
    this.values = generator.over(input);
    this.small = input.mostRows() <= MOST_ROWS_FOR_WIDE_FRAMES;
  }

  static Relation windows(QueryGenerator generator) {
    WindowShapes shapes = new WindowShapes(generator);
    // One for all calls: two windows could number identical rows in two ways.
    String total = shapes.partition() + "ORDER BY " + generator.totalOrder(shapes.input);
    return shapes.select(shapes.choices.several(1, 3, () -> shapes.call(total)));
  }

  static Relation topPerGroup(QueryGenerator generator) {
    WindowShapes shapes = new WindowShapes(generator);
    Choices choices = shapes.choices;
    String function = choices.oneOf("rank", "dense_rank", "row_number", "row_number");
    boolean tiesAreSafe = !function.equals("row_number");
    String order = tiesAreSafe ? shapes.orderWithTies() : generator.totalOrder(shapes.input);
    String call = "%s() OVER (%sORDER BY %s)".formatted(function, shapes.partition(), order);
    Relation ranked = shapes.select(List.of(new Column(call, Type.INT)));
    String filter = " WHERE " + ranked.columns().get(0) + choices.oneOf(" = 1", " <= 2", " < 4");
    return generator.select(ranked.columns(), ranked, filter);
  }

  private Relation select(List<Column> calls) {
    return generator.select(concat(calls, input.columns()), input, "").withOrder(Order.UNSPECIFIED);
  }

  private Column call(String total) {
    return switch (choices.below(small ? 7 : 5)) {
      case 0 -> values.call(Kind.RANKING, over(partition() + "ORDER BY " + orderWithTies()));
      case 1 -> values.call(Kind.POSITIONAL, over(total));
      case 2 -> values.call(Kind.AGGREGATE, over(partition()));
      case 3 -> values.call(Kind.AGGREGATE, over(partition() + "ORDER BY " + orderWithTies()));
      case 4 -> values.call(Kind.AGGREGATE, over(total + frame("ROWS")));
      case 5 -> values.call(Kind.ORDER_DEPENDENT, over(total + frame("ROWS")));
      default -> {
        String key = values.of(values.type(RANGE_KEYS)) + generator.direction();
        yield values.call(Kind.AGGREGATE, over(partition() + "ORDER BY " + key + frame("RANGE")));
      }
    };
  }

  private static String over(String window) {
    return " OVER (" + window + ")";
  }

  private String partition() {
    return choices.maybe(
        75, () -> "PARTITION BY " + list(choices.several(1, 2, values::key)) + " ");
  }

  private String orderWithTies() {
    return list(choices.several(1, 2, () -> values.key() + generator.direction()));
  }

  private String frame(String unit) {
    List<String> bounds =
        List.of(
            "UNBOUNDED PRECEDING",
            "3 PRECEDING",
            "1 PRECEDING",
            "CURRENT ROW",
            "1 FOLLOWING",
            "2 FOLLOWING",
            "UNBOUNDED FOLLOWING");
    int last = bounds.size() - 1;
    int start = choices.below(last);
    int end = choices.between(Math.max(start, 1), small ? last : last - 1);
    return " %s BETWEEN %s AND %s".formatted(unit, bounds.get(start), bounds.get(end));
  }
}
