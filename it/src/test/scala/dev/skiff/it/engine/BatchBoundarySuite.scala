package dev.skiff.it.engine

import dev.skiff.it.fixture.ParitySuite

/** Inputs that end just before, on and just after the edge of a batch or a morsel. */
class BatchBoundarySuite extends ParitySuite {
  for (rows <- Seq(1, 4095, 4096, 4097, 32767, 32768, 32769)) {
    val input = s"""(SELECT id, nullif(id % 64, 62) AS key, concat('s', id % 5000) AS text
                     FROM range(0, $rows, 1, 1))"""

    test(s"$rows generated rows") {
      for (sql <- Seq(
          s"SELECT id + 1, key, text FROM $input WHERE key <> 1",
          s"SELECT text, count(key), sum(id) FROM $input GROUP BY text ORDER BY text",
          s"SELECT id, rank() OVER (ORDER BY key) FROM $input ORDER BY text DESC, id"
        )) {
        query(sql).ordered.onlyWithAnsi(true).runsLocally()
      }
    }

    test(s"$rows rows from files") {
      query(s"SELECT id, region, buyer, price FROM sales LIMIT $rows OFFSET $rows").ordered
        .onlyWithAnsi(false)
        .runsLocally()
    }
  }

  sameOrder(
    "a filter that empties whole batches",
    "SELECT id, buyer, weight * 2 FROM sales WHERE id % 32768 IN (0, 4095, 4096, 32767)")

  sameOrder(
    "several threads keep the input order",
    "SELECT id, item + 1, region, price * 2, wide, day FROM sales WHERE paid")

  test("an error in the last row of the last morsel") {
    query("SELECT sum(1 div (99999 - id)) FROM sales").failsUnderAnsi("DIVIDE_BY_ZERO")
  }

  sameOrder(
    "ranges that step backwards, are empty, or end near the largest long",
    """SELECT * FROM range(10, -5000, -3, 3) UNION ALL SELECT * FROM range(5, 5)
       UNION ALL SELECT * FROM range(9223372036854775800, 9223372036854775807, 5, 2)"""
  )
}
