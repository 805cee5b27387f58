package dev.skiff.it.router

import dev.skiff.internal.history.Tally
import dev.skiff.internal.verify.Side
import dev.skiff.it.fixture.{Jobs, ParitySuite, Sessions}


/** `spark.skiff.verify`, which must catch a wrong answer and accept what Spark leaves open. */
class VerifySuite extends ParitySuite {
  private def verifying[T](body: => T): (T, Tally.Counts) =
    sessions.withSettings("spark.skiff.verify" -> "true") {
      Tally.of(application).take()
      (body, Tally.of(application).take())
    }

  private def registerSide() = skiff.sessionState.functionRegistry
    .createOrReplaceTempFunction("side", arguments => Side(arguments.head), "scala_udf")

  test("a wrong answer fails with both results") {
    registerSide()
    for (sql <- Seq(
        "SELECT side(id) FROM range(2)",
        "SELECT side(id) FROM range(2) GROUP BY 1",
        "SELECT side(id) FROM range(2) GROUP BY 1 LIMIT 21",
        "SELECT side(id) AS n FROM range(5) ORDER BY n LIMIT 2"
      )) {
      val message =
        intercept[IllegalStateException](verifying(skiff.sql(sql).collect())).getMessage
      assert(message.contains("Skiff gives 2 rows:\n  (0)\n  (1)"), sql)
      assert(message.contains("Spark gives 2 rows:") && message.contains("(101)"), sql)
    }
  }

  test("a wrong rank fails, and so does a wrong value beside an open one") {
    registerSide()
    for (sql <- Seq(
        "SELECT rank() OVER (ORDER BY side(id) % 3) AS n, id FROM range(3)",
        "SELECT first(id), sum(side(id)) FROM range(4) GROUP BY id % 2",
        "SELECT side(id), row_number() OVER (ORDER BY id % 2) AS n FROM range(4) ORDER BY n",
        "SELECT * FROM (SELECT max(side(id)) n, collect_list(id) FROM range(4)) WHERE n > 0"
      )) {
      val error = intercept[IllegalStateException](verifying(skiff.sql(sql).collect()))
      assert(error.getMessage.startsWith("Skiff and Spark disagree"), sql)
    }
  }

  test("a difference in an open column, or in the rows that it selects, is counted") {
    registerSide()
    val queries = Seq(
      "SELECT first(side(id)) + 1, count(*) FROM range(4) GROUP BY id % 2 ORDER BY 1",
      "SELECT sum(n) FROM (SELECT first(side(id)) n FROM range(4) GROUP BY id % 2)",
      "SELECT id % 2 FROM range(4) GROUP BY 1 HAVING first(side(id)) < 50",
      "SELECT id FROM range(4) WHERE id >= (SELECT first(side(id)) FROM range(4))",
      "SELECT 7L UNION ALL SELECT first(side(id)) FROM range(4)"
    )
    val counts = verifying(queries.foreach(skiff.sql(_).collect()))._2
    assert(counts.open == queries.size && counts.verified == 0)
  }

  test("ties among rounded sums, and a subquery's pick of a group, may differ") {
    registerSide()
    // The two sums tie in the engine. In Spark's tasks the first is larger by its last bits.
    val sums = "SELECT id, sum(1 + (side(id) - id) * (1 - id) * 1e-14) s FROM range(2) GROUP BY id"
    val queries = Seq(
      s"SELECT id, rank() OVER (ORDER BY s) FROM ($sums)",
      s"SELECT * FROM ($sums) ORDER BY s, id",
      "SELECT (SELECT side(id) FROM range(4) GROUP BY id LIMIT 1) FROM range(1)"
    )
    val counts = verifying(queries.foreach(skiff.sql(_).collect()))._2
    assert(counts.open == 2 && counts.verified == 1)
  }

  test("order after a shuffle, ties and the last bits of a sum may differ") {
    val queries = Seq(
      "SELECT region, avg(id / 7), stddev(id) FROM sales GROUP BY 1",
      "SELECT * FROM orders JOIN customers ON customer = customers.id",
      "SELECT id, status FROM orders ORDER BY status LIMIT 7",
      "SELECT DISTINCT buyer FROM sales LIMIT 3",
      "SELECT status, collect_list(id) FROM (TABLE orders DISTRIBUTE BY id) GROUP BY 1",
      "SELECT id, items, tags, point FROM nested"
    )
    val counts = verifying(for (sql <- queries) {
      skiff.sql(sql).collect()
      skiff.sql(sql).tail(2)
    })._2
    assert(counts.verified + counts.open == 2 * queries.size && counts.verified >= 4)
  }

  test("what is not deterministic, and a write, run once") {
    val (jobs, counts) = verifying(
      Jobs
        .startedBy(skiff) {
          skiff.sql("SELECT uuid() FROM range(3)").collect()
          skiff.sql("SELECT id, now() FROM range(3)").collect()
          skiff.range(3).write.json(Sessions.newFolder().resolve("out").toString)
        }
        ._2)
    assert(jobs == 0 && counts.verified + counts.open == 0)
  }
}
