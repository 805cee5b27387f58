package dev.skiff.it.engine

import dev.skiff.it.fixture.ParitySuite

class WindowSuite extends ParitySuite {
  private val ranks =
    "rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w"

  sameRows(
    "ranks with ties and null keys",
    s"SELECT id, $ranks FROM orders WINDOW w AS (PARTITION BY status ORDER BY quantity DESC)")

  sameRows(
    "ranks over NaN and both zeros",
    s"SELECT id, $ranks FROM edges WINDOW w AS (PARTITION BY double_a ORDER BY float_b)")

  sameRows(
    "row_number breaks ties by input order",
    """SELECT id, row_number() OVER w, ntile(7) OVER w FROM orders
       WINDOW w AS (PARTITION BY status ORDER BY quantity)"""
  )

  sameRows(
    "ranks and running sums on several threads",
    """SELECT region, sum(hash(id, r, running)) FROM (SELECT id, region, rank() OVER w AS r,
         sum(price) OVER w AS running FROM sales WINDOW w AS (PARTITION BY region ORDER BY day))
       GROUP BY region"""
  )

  for ((function, order) <- Seq(
      "row_number" -> "weight DESC, id",
      "rank" -> "weight DESC",
      "dense_rank" -> "weight DESC")) {
    sameRows(
      s"the top 3 of each group by $function",
      s"""SELECT * FROM (SELECT id, item, $function() OVER (PARTITION BY item ORDER BY $order) AS r
          FROM sales) WHERE r <= 3"""
    )
  }

  sameRows(
    "offset functions",
    """SELECT id, lag(quantity) OVER w, lead(quantity, 2, -1) OVER w, lag(status, 0) OVER w,
         lag(quantity, -1, id) OVER w, lead(status, 500) OVER w, lag(quantity, 2) IGNORE NULLS OVER w,
         nth_value(quantity, 3) OVER w, nth_value(quantity, 3) IGNORE NULLS OVER w
       FROM orders WINDOW w AS (PARTITION BY customer ORDER BY id)"""
  )

  for ((order, bounds) <- Seq(
      "quantity" -> "",
      "id" -> "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING",
      "id" -> "ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING",
      "id" -> "ROWS BETWEEN 2 PRECEDING AND 3 FOLLOWING",
      "id" -> "ROWS BETWEEN 2 FOLLOWING AND UNBOUNDED FOLLOWING",
      "quantity" -> "RANGE BETWEEN 1 PRECEDING AND 2 FOLLOWING",
      "quantity DESC" -> "RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
      "total DESC" -> "RANGE BETWEEN 20.5 PRECEDING AND 1 PRECEDING",
      "day" -> "RANGE BETWEEN INTERVAL 3 DAYS PRECEDING AND CURRENT ROW"
    )) {
    sameRows(
      s"aggregates over ORDER BY $order $bounds".trim,
      s"""SELECT id, count(*) OVER w, count(score) OVER w, sum(total) OVER w, avg(quantity) OVER w,
            min(score) OVER w, max(day) OVER w, first(id) OVER w, last(quantity, true) OVER w,
            size(collect_set(customer) OVER w)
          FROM orders WINDOW w AS (PARTITION BY status ORDER BY $order $bounds)"""
    )
  }

  sameRows(
    "several windows over an aggregate",
    """SELECT customer, status, sum(total) / sum(sum(total)) OVER (),
         rank() OVER (PARTITION BY status ORDER BY count(*)),
         max(count(*)) OVER (PARTITION BY customer)
       FROM orders GROUP BY customer, status"""
  )

  sameRows("no rows", "SELECT id, sum(id) OVER (ORDER BY id) FROM orders WHERE id % 2 = 5")

  test("a sum that overflows") {
    query("SELECT id, sum(bigint_a) OVER (ORDER BY id) FROM edges")
      .failsUnderAnsi("ARITHMETIC_OVERFLOW")
  }
}
