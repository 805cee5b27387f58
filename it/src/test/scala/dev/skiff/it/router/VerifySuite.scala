package dev.skiff.it.router

import dev.skiff.SkiffExtensions
import dev.skiff.internal.history.Tally
import dev.skiff.internal.spark.version.SparkRelease.V4_0
import dev.skiff.internal.verify.Side
import dev.skiff.it.fixture.{DataFiles, Jobs, ParitySuite, Sessions}
import org.apache.commons.lang3.exception.ExceptionUtils
import org.apache.spark.TaskContext
import org.apache.spark.sql.catalyst.expressions.{IntegerLiteral, Literal}
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.functions.udf
import org.apache.spark.sql.{DataFrame, SparkSession}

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

  since(V4_0)("the spelling of a collated group may differ") {
    registerSide()
    val word = "if(side(id) = id, 'a', 'A') COLLATE UTF8_LCASE"
    val queries = Seq(s"SELECT DISTINCT $word FROM range(4)", s"SELECT max($word) FROM range(4)")
    assert(verifying(queries.foreach(skiff.sql(_).collect()))._2.open == queries.size)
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

  test("a query on Spark is compared if a rewrite has changed it") {
    val switch = "spark.skiff.enabled"
    // It stands for a wrong rewrite: its value depends on whether Skiff is on.
    skiff.udf.register("skiff_is", udf(() => TaskContext.get().getLocalProperty(switch)))
    val field = "split(id || ',x', ',')[0]"
    sessions.withSettings("spark.skiff.local.enabled" -> "false", switch -> "true") {
      val actions = Seq[DataFrame => Any](_.collect(), _.take(2), _.tail(2))
      for (action <- actions) {
        val wrong = skiff.sql(s"SELECT $field, skiff_is() FROM range(3)")
        val error = intercept[IllegalStateException](verifying(action(wrong)))
        assert(error.getMessage.startsWith("Skiff and Spark disagree"))
        assert(verifying(action(skiff.sql(s"SELECT $field FROM range(3)")))._2.verified == 1)
      }
      assert(verifying(skiff.sql("SELECT skiff_is() FROM range(3)").collect())._2.verified == 0)
      val (partitions, counts) =
        verifying(skiff.sql(s"SELECT $field FROM range(0, 3, 1, 3)").rdd.glom().count())
      assert(partitions == 3 && counts.verified == 0)
    }
  }

  test("a rewritten query that falls back is compared") {
    sessions.withSettings("spark.skiff.memory.maxBytes" -> "1m") {
      val rows = skiff.sql("SELECT split(repeat(id, 999), ',')[0] n FROM range(3000) ORDER BY n")
      val (verdicts, counts) = verifying(verdictsOf(rows.collect()))
      assert(verdicts.exists(_.startsWith("fallback/")) && counts.verified == 1, verdicts)
    }
  }

  test("a plan that quick analysis gets wrong fails, where its rows alone would agree") {
    val faulty = new Rule[LogicalPlan] {
      override def apply(plan: LogicalPlan): LogicalPlan =
        if (!new Throwable().getStackTrace.exists(_.getClassName.endsWith(".RuleLoop"))) plan
        else plan.resolveExpressions { case IntegerLiteral(7) => Literal(8) }
    }
    val builder = SparkSession
      .builder()
      .withExtensions(new SkiffExtensions)
      .withExtensions(_.injectPostHocResolutionRule(_ => faulty))
    val spark = dev.skiff.bench.race.Sessions.create(builder)
    try {
      val rows = spark.range(1)
      assert(rows.selectExpr("7 AS n").head().getInt(0) == 8)
      spark.conf.set("spark.skiff.verify", "true")
      val failure = intercept[Throwable](rows.selectExpr("7 AS n"))
      assert(ExceptionUtils.getStackTrace(failure).contains("Quick planning makes"))
      assert(rows.selectExpr("6 AS n").head().getInt(0) == 6)
    } finally SparkSession.setActiveSession(skiff)
  }

  test("plans that differ from one analysis to the next are accepted") {
    val (_, counts) = verifying {
      skiff.sql("WITH t AS (SELECT rand() r FROM range(2)) SELECT count(*) FROM t, t u").collect()
      skiff.sql("SELECT transform(array(id), x -> nullif(x, 1)) FROM range(2)").collect()
      val orders = skiff.table("orders")
      orders.join(orders.as("o"), "id").where(orders("id") > 3).count()
    }
    assert(counts.verified == 2)
  }

  since(V4_0)("an inferred schema is compared with that of Spark's jobs") {
    val file = DataFiles.saved("typed.csv", "1,a\n2.5,b\n").toString
    def jobs = Jobs.startedBy(skiff)(skiff.read.option("inferSchema", "true").csv(file))._2
    assert(jobs == 0 && verifying(jobs)._1 > 0)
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
