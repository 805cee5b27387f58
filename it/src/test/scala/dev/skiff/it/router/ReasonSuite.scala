package dev.skiff.it.router

import dev.skiff.internal.spark.version.SparkRelease.V4_1
import dev.skiff.it.fixture.{DataFiles, History, ParitySuite, Sessions}
import org.apache.spark.metrics.source.HiveCatalogMetrics
import org.apache.spark.sql.{DataFrame, Observation}
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanHelper
import org.apache.spark.sql.functions.count
import org.apache.spark.sql.streaming.Trigger

/** What the router leaves to Spark, and why. */
class ReasonSuite extends ParitySuite {
  private val MaxBytes = "spark.skiff.local.maxBytes"
  private val totals = "SELECT region, sum(price) FROM sales GROUP BY region"

  test("disabled") {
    query(totals).setting("spark.skiff.local.enabled", "false").runsOnSpark("disabled")
  }

  test("too_large, until the limit is raised") {
    query(totals).setting(MaxBytes, "10k").runsOnSpark("too_large")
    query(totals).setting(MaxBytes, "64m").runsLocally()
  }

  test("too_large counts what a range or a join would make") {
    for (sql <- Seq(
        "SELECT sum(id) FROM range(1000000000000)",
        "SELECT max(l.id + r.id) FROM sales l CROSS JOIN sales r")) {
      assert(verdictsOf(skiff.sql(sql).queryExecution.executedPlan) == Seq("spark/too_large"))
    }
  }

  sameOrder("a LIMIT makes a huge range small", "SELECT * FROM range(1000000000000) LIMIT 3")

  test("no_job") {
    query("SELECT a + 1 FROM VALUES (1), (2) AS t(a)").ordered.runsOnSpark("no_job")
  }

  test("write") {
    val folder = Sessions.newFolder().resolve("out").toString
    sessions.withSettings("spark.skiff.local.writes.enabled" -> "false") {
      assert(verdictsOf(skiff.sql(totals).write.parquet(folder)).contains("spark/write"))
    }
    val written = sessions.stock.read.parquet(folder).collect().toSet
    assert(written == sessions.stock.sql(totals).collect().toSet)
  }

  test("streaming") {
    val folder = DataFiles.written(sessions.stock, "SELECT id FROM orders")(_.format("json"))
    val verdicts = verdictsOf {
      val writer = skiff.readStream.schema("id INT").json(folder).where("id < 10").writeStream
      writer
        .format("memory")
        .queryName("streamed")
        .trigger(Trigger.AvailableNow())
        .start()
        .awaitTermination()
    }
    assert(!verdicts.contains("local"))
    assert(skiff.table("streamed").collect().map(_.getInt(0)).toSeq == (0 until 10))
  }

  test("rdd_requested keeps Spark's partitions") {
    query("SELECT id FROM range(200000) WHERE id % 999 = 5")
      .via(_.toDF().rdd.glom().collect().toSeq.map(_.toSeq))
      .ordered
      .runsOnSpark("rdd_requested")
  }

  test("observed") {
    val observation = Observation()
    val rows = skiff
      .table("orders")
      .observe(observation, count("*").as("rows"))
      .repartition(2)
      .where("id < 3")
    assert(verdictsOf(assert(rows.collect().length == 3)) == Seq("spark/observed"))
    assert(observation.get == Map("rows" -> 300))
  }

  since(V4_1)("unsupported") {
    val sql =
      "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 3.5 - rand(1) / 4) TABLE r"
    val verdicts = verdictsOf(assert(skiff.sql(sql).collect().map(_.getInt(0)).sum == 10))
    assert(verdicts.contains("spark/unsupported"))
  }

  test("partition_dependent") {
    for (value <- Seq("rand(7)", "spark_partition_id()")) {
      query(s"SELECT status, $value FROM (SELECT DISTINCT status FROM orders)")
        .runsOnSpark("partition_dependent")
    }
  }

  private lazy val facts = {
    val folder =
      DataFiles.written(sessions.stock, "SELECT id, buyer, int(id % 10) AS part FROM sales")(
        _.partitionBy("part"))
    sessions.foreach(_.read.parquet(folder).createTempView("facts"))
    "facts"
  }

  test("only the partitions that are read count towards the limit") {
    def estimate(condition: String) = {
      skiff.sql(s"SELECT max(buyer) FROM $facts WHERE $condition").collect()
      skiff.sql("SELECT estimated_bytes FROM skiff_history()").collect().last.getLong(0)
    }
    val limit = (estimate("part >= 0") / 2).toString
    query(s"SELECT max(buyer) FROM $facts WHERE part = 3").setting(MaxBytes, limit).runsLocally()
    query(s"SELECT max(buyer) FROM $facts").setting(MaxBytes, limit).runsOnSpark("too_large")
  }

  test("a table that the catalog knows to be too large is refused with no listing of files") {
    val folder = Sessions.newFolder().resolve("parts")
    skiff.sql(s"""CREATE TABLE analysed USING parquet PARTITIONED BY (part) LOCATION '$folder'
      AS SELECT id, int(id % 4) AS part FROM range(20000)""")
    try {
      skiff.sql("ANALYZE TABLE analysed COMPUTE STATISTICS NOSCAN")
      def verdicts(sql: String) = verdictsOf(skiff.sql(sql).queryExecution.sparkPlan)
      sessions.withSettings(MaxBytes -> "40k") {
        def listings = HiveCatalogMetrics.METRIC_FILES_DISCOVERED.getCount +
          HiveCatalogMetrics.METRIC_FILE_CACHE_HITS.getCount
        val before = listings
        assert(verdicts("SELECT max(id) FROM analysed WHERE id > 3") == Seq("spark/too_large"))
        assert(listings == before)
        for (part <- Seq("WHERE part = 1", "LIMIT 2")) {
          assert(verdictsOf(skiff.sql(s"SELECT id FROM analysed $part").collect()) == Seq("local"))
        }
        assert(listings > before)
      }
    } finally skiff.sql("DROP TABLE analysed")
  }

  test("dynamic partition pruning still prunes a table that is over the limit") {
    val sql = s"""SELECT count(buyer) FROM $facts f JOIN customers c ON f.part = c.credit
                  WHERE c.name = 'customer 3'"""
    def filesRead(rows: DataFrame) = {
      rows.collect()
      val helper = new AdaptiveSparkPlanHelper {}
      helper.collect(rows.queryExecution.executedPlan) {
        case scan: FileSourceScanExec if scan.relation.partitionSchema.nonEmpty =>
          scan.metrics("numFiles").value
      }
    }
    sessions.withSettings(MaxBytes -> "50k") {
      query("TABLE customers").runsLocally()
      query(sql).runsOnSpark("too_large")
      assert(skiff.table(facts).inputFiles.length == 20)
      assert(filesRead(skiff.sql(sql)) == Seq(2))
    }
  }

  test("a reason is a code and a sentence") {
    sessions.withSettings(MaxBytes -> "10k")(skiff.sql(totals).collect())
    val reason = History.of(skiff).last.reason.get
    assert(reason.startsWith("too_large: ") && reason.contains(MaxBytes))
  }
}
