package dev.skiff.it.fuzz;

import java.util.List;

/**
 * Text for a FROM clause, with what is known about its rows.
 *
 * @param mostRows an upper bound, which keeps joins from exploding
 */
record Relation(String from, List<Column> columns, long mostRows, Order order) {
  /** What the parity contract says about the rows' order, from least to most. */
  enum Order {
    /** It may differ, and so may whatever follows from it. */
    UNSPECIFIED,
    /** It follows from the order of the input. */
    INPUT,
    /** As INPUT, and floating-point aggregates match to the last bit too. */
    ONE_PARTITION;

    Order atMost(Order limit) {
      return compareTo(limit) < 0 ? this : limit;
    }
  }

  Relation withOrder(Order known) {
    return new Relation(from, columns, mostRows, known);
  }

  Relation withMostRows(long rows) {
    return new Relation(from, columns, rows, order);
  }

  /** A table or a subquery ends in its alias, and a join in its parenthesised condition. */
  boolean isJoin() {
    return from.endsWith(")");
  }

  boolean isOrdered() {
    return order != Order.UNSPECIFIED;
  }
}
