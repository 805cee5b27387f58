package dev.skiff.it.engine

import dev.skiff.it.fixture.{EdgeValues, ParitySuite}

class SortAndLimitSuite extends ParitySuite {
  for (edge <- EdgeValues.all) {
    test(s"${edge.name} as a sort key") {
      query(s"SELECT * FROM ${edge.pairs} ORDER BY a, b DESC, id").ordered
        .onlyWithAnsi(true)
        .runsLocally()
      query(
        s"SELECT * FROM ${edge.pairs} ORDER BY a DESC NULLS FIRST, b NULLS LAST, id LIMIT 99").ordered
        .onlyWithAnsi(false)
        .runsLocally()
    }
  }

  sameOrder(
    "a sort on several threads",
    "SELECT id, buyer FROM sales WHERE paid ORDER BY region DESC, buyer, price, id")

  sameOrder("top-N on several threads", "SELECT * FROM sales ORDER BY weight DESC, id LIMIT 25")

  sameOrder("top-N wider than a batch", "SELECT id FROM sales ORDER BY buyer, id LIMIT 5000")

  sameOrder("top-N of input in the opposite order", "SELECT id FROM sales ORDER BY id DESC LIMIT 3")

  sameOrder(
    "keys that are computed and not selected",
    "SELECT id FROM orders ORDER BY length(status) DESC, total * quantity, -id")

  for (clause <- Seq("LIMIT 7", "LIMIT 1000", "OFFSET 295", "LIMIT 5 OFFSET 298", "OFFSET 300")) {
    test(clause) {
      query(s"SELECT id FROM orders $clause").ordered.runsLocally()
      query(s"SELECT id FROM orders ORDER BY total, id $clause").ordered.runsLocally()
    }
  }

  sameOrder(
    "limits below other operators",
    """SELECT status, count(*) FROM (SELECT * FROM (SELECT * FROM orders LIMIT 50 OFFSET 5)
         WHERE quantity > 2 ORDER BY total, id LIMIT 20)
       GROUP BY status ORDER BY status"""
  )

  sameOrder(
    "UNION ALL keeps the order of its branches",
    """SELECT id, status FROM orders WHERE id < 9 UNION ALL SELECT id, region FROM sales WHERE item = 1
       UNION ALL SELECT 1, NULL UNION ALL SELECT credit, city FROM customers"""
  )

  sameOrder(
    "a limit across the branches of a union",
    "SELECT id FROM customers UNION ALL SELECT id FROM orders LIMIT 45")

  sameRows(
    "a union of different dictionaries, grouped",
    """SELECT text, count(*) FROM (SELECT region AS text FROM sales UNION ALL SELECT status FROM orders
         UNION ALL SELECT city FROM customers) GROUP BY text"""
  )

  sameRows(
    "UNION widens and removes duplicates",
    "SELECT int_a FROM edges UNION SELECT decimal9_a FROM edges UNION SELECT bigint_b FROM edges")

  private val many =
    "(SELECT id, nullif(hash(id) % 999, 5) n, hex(hash(id)) s, id % 7 / 2 - 1 d FROM range(150000))"

  for (keys <- Seq("n DESC NULLS FIRST", "s", "d, n NULLS LAST")) {
    sameOrder(
      s"a large sort by $keys is cut into ranges",
      s"SELECT id FROM $many ORDER BY $keys, id")
  }

  sameRows(
    "a large window is cut between its partitions",
    s"SELECT id, rank() OVER w, lag(s) OVER w FROM $many WINDOW w AS (PARTITION BY n, d ORDER BY s, id)")
}
