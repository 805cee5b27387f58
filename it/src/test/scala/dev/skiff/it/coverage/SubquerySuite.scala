package dev.skiff.it.coverage

import dev.skiff.internal.spark.version.SparkRelease.V4_1
import dev.skiff.it.fixture.ParitySuite

class SubquerySuite extends ParitySuite {
  since(V4_1)("a recursive CTE that joins a table at each level") {
    query("""WITH RECURSIVE r(id, depth) AS (
         SELECT id, 0 FROM orders WHERE id < 3
         UNION ALL SELECT o.id, depth + 1 FROM r JOIN orders o ON o.id = 2 * r.id + 3)
       SELECT depth, count(*), max(id) FROM r GROUP BY depth""").runsLocally()
  }

  private val endless = "WITH RECURSIVE r(n) MAX RECURSION LEVEL 5 AS " +
    "(SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT * FROM r"

  since(V4_1)("an endless recursion under a LIMIT") {
    query(s"$endless LIMIT 5").ordered.runsLocally()
  }

  since(V4_1)("a recursion past its level limit") {
    query(s"$endless LIMIT 6").fails("RECURSION_LEVEL_LIMIT_EXCEEDED")
  }

  for ((name, condition) <- Seq(
      "a scalar subquery" -> "credit > (SELECT avg(quantity) FROM orders)",
      "nested scalar subqueries" ->
        "id < (SELECT max(customer) FROM orders WHERE total < (SELECT min(total) + 9 FROM orders))",
      "a correlated scalar subquery" -> "(SELECT count(*) FROM orders WHERE customer = c.id) < 7",
      "IN" -> "id IN (SELECT customer FROM orders WHERE total > 450)",
      "a correlated IN" -> "credit IN (SELECT quantity FROM orders WHERE customer = c.id)",
      "NOT IN with a null on the right" -> "id NOT IN (SELECT customer FROM orders)",
      "NOT IN without one" -> "id NOT IN (SELECT customer FROM orders WHERE customer > 9)",
      "NOT IN an empty set" -> "id NOT IN (SELECT customer FROM orders WHERE id % 2 = 5)",
      "NOT IN on two columns" ->
        "(id, credit) NOT IN (SELECT customer, quantity FROM orders WHERE id < 60)",
      "EXISTS" -> "EXISTS (SELECT 1 FROM orders WHERE total > 499)",
      "a correlated NOT EXISTS" ->
        "NOT EXISTS (SELECT 1 FROM orders WHERE customer = c.id AND quantity > c.credit)",
      "existence joins" ->
        """credit = 1 OR id IN (SELECT customer FROM orders WHERE total > 480)
           OR EXISTS (SELECT 1 FROM orders WHERE customer > c.id + 28)"""
    )) {
    sameRows(name, s"SELECT * FROM customers c WHERE $condition")
  }

  sameRows(
    "scalar subqueries as values, merged and empty",
    """SELECT id, (SELECT min(total) FROM orders), (SELECT max(day) FROM orders),
         (SELECT status FROM orders WHERE id < 0), (SELECT sum(total) FROM orders WHERE customer = c.id)
       FROM customers c"""
  )

  test("a scalar subquery with two rows") {
    query("SELECT (SELECT id FROM orders) FROM customers").fails("SCALAR_SUBQUERY_TOO_MANY_ROWS")
    query("SELECT (SELECT id FROM orders WHERE customer = c.id) FROM customers c")
      .fails("SCALAR_SUBQUERY_TOO_MANY_ROWS")
  }

  sameRows(
    "a CTE used twice",
    """WITH spent AS (SELECT customer, sum(total) AS total FROM orders GROUP BY customer)
       SELECT l.customer, count(*) FROM spent l JOIN spent r ON l.total < r.total
       WHERE l.total > (SELECT avg(total) FROM spent) GROUP BY l.customer"""
  )

  sameRows(
    "a random CTE used twice is drawn once",
    """WITH drawn AS (SELECT id, rand(3) AS r FROM orders)
       SELECT count(*) FROM drawn a JOIN drawn b ON a.id = b.id AND a.r = b.r"""
  )

  for (operator <- Seq("INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL")) {
    sameRows(
      operator,
      s"""SELECT status, quantity FROM orders WHERE id < 200
          $operator SELECT status, quantity FROM orders WHERE id > 240""")
  }

  test("threads do not share a function that has a buffer and no column beneath it") {
    val masked = "regexp_replace((SELECT max(name) FROM customers), '[0-9]+', '#')"
    val matches = s"concat('customer #-', id % 2) = concat($masked, '-0')"
    for (_ <- 1 to 3) {
      query(s"SELECT count(*) FROM range(0, 100000, 1, 2) WHERE $matches").runsLocally()
    }
  }
}
