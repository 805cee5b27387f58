package dev.skiff.it.router

import dev.skiff.internal.history.Tally
import dev.skiff.it.fixture.{Jobs, ParitySuite, Sessions}
import org.apache.spark.sql.functions.udf

/** `spark.skiff.verify`, which must catch a wrong answer and accept what Spark leaves open. */
class VerifySuite extends ParitySuite {
  private def verifying[T](body: => T): (T, Tally.Counts) =
    sessions.withSettings("spark.skiff.verify" -> "true") {
      Tally.of(application).take()
      (body, Tally.of(application).take())
    }

  test("a wrong answer fails with both results") {
    // Only Spark's tasks run on an executor's thread.
    skiff.udf.register(
      "side",
      udf((id: Long) => id + (if (Thread.currentThread.getName.startsWith("Executor")) 100 else 0)))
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
