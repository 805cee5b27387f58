package dev.skiff.it.coverage

import dev.skiff.it.fixture.{ParitySuite, Sessions}
import org.apache.spark.sql.functions.expr
import org.apache.spark.sql.{DataFrame, Observation, Row, SparkSession}

/** `observe` reports Spark's metrics, whichever action runs it and on whichever route. */
class ObserveSuite extends ParitySuite {
  private val metrics = Seq(
    "count(1)",
    "sum(total) + 1",
    "max(status)",
    "sort_array(collect_set(quantity))",
    "percentile(quantity, 0.5)",
    "avg(CAST(id AS DECIMAL(9, 2)))",
    "min(named_struct('id', id, 'day', DATE '2020-01-01'))",
    "'constant'"
  ).zipWithIndex.map { case (metric, n) => expr(metric).as(s"m$n") }

  private def folder = Sessions.newFolder().resolve("out").toString

  private def agrees(input: String, verdict: String)(action: DataFrame => Any) = {
    def observed(spark: SparkSession) = {
      val observation = Observation()
      action(spark.sql(input).observe(observation, metrics.head, metrics.tail: _*))
      observation.get
    }
    val verdicts = verdictsOf {
      val (expected, actual) = sessions.sideBySide(observed, observed)
      assert(expected.size == metrics.size && actual == expected)
    }
    assert(verdicts == Seq(verdict))
  }

  for ((name, verdict, action) <- Seq[(String, String, DataFrame => Any)](
      ("collect", "local", _.collect()),
      ("count", "local", _.count()),
      ("a later filter", "local", _.where("id < 3").select("id").collect()),
      ("a second observation", "local", _.observe("again", expr("max(id)")).collect()),
      ("a write", "local", _.write.parquet(folder)),
      ("a partitioned write", "local", _.write.partitionBy("status").json(folder)),
      ("a write that does nothing", "local", _.write.format("noop").mode("append").save()),
      ("a checkpoint", "spark/rdd_requested", _.localCheckpoint()),
      ("a limit", "spark/observed", _.take(3)),
      ("a sort", "spark/observed", _.orderBy("total").collect()),
      ("a grouping", "spark/observed", _.groupBy("status").count().collect())
    )) test(s"under $name")(agrees("TABLE orders", verdict)(action))

  test("of no rows, and above a shuffle") {
    agrees("SELECT * FROM orders WHERE id > 999", "local")(_.count())
    agrees("SELECT DISTINCT * FROM orders", "local")(_.write.parquet(folder))
  }

  test("each action on Spark's plan counts from zero") {
    val (expected, actual) = sessions.sideBySide(countedTwice, countedTwice)
    assert(actual == expected && expected.getLong(0) == 300)
  }

  private def countedTwice(spark: SparkSession) = {
    val rows = spark.table("orders").observe("seen", expr("count(1)"))
    for (_ <- 1 to 2) rows.localCheckpoint()
    rows.queryExecution.observedMetrics("seen")
  }

  test("after a fallback") {
    sessions.withSettings("spark.skiff.memory.maxBytes" -> "1k")(
      agrees("TABLE orders", "fallback/over_budget")(_.collect()))
  }

  test("a metric that collects values is kept when its RDD is read in the driver") {
    def observed(spark: SparkSession) = {
      val rows = spark.range(0, 6, 1, 2).observe("m", expr("collect_set(id)"))
      val rdd = rows.queryExecution.toRdd
      spark.createDataFrame(rdd.map(row => Row(row.getLong(0))), rows.schema).collect()
      rows.queryExecution.observedMetrics("m").getSeq[Long](0).sorted
    }
    val routes =
      verdictsOf(assert(sessions.sideBySide(observed, observed) == (0L to 5L) -> (0L to 5L)))
    assert(routes == Seq("spark/rdd_requested", "local"))
  }
}
