package dev.skiff.it.deployment

import org.apache.spark.sql.{DataFrame, Observation, SparkSession}
import org.apache.spark.sql.functions.{count, expr, lit, sum}

import dev.skiff.it.fixture.{ParitySuite, Sessions}

/** Observations, checkpoints and writes, which go through Spark's own operators. */
class MachinerySuite extends ParitySuite {
  private def agrees(verdicts: String*)(work: SparkSession => Seq[Any]): Unit = {
    val seen = verdictsOf {
      val (expected, actual) = sessions.sideBySide(work, work)
      assert(expected.nonEmpty && actual == expected)
    }
    assert(seen.distinct == verdicts)
  }

  private def sorted(frame: DataFrame) = frame.collect().map(_.toString).sorted.toSeq

  private val observedUnder: Seq[(String, DataFrame => Any)] = Seq(
    "a limit" -> (_.limit(3).collect()),
    "a tail" -> (_.orderBy("id").tail(3)),
    "a deferred column" -> (_.selectExpr("id", "sha2(h, 256)").orderBy("id").take(2)),
    "a union of filters" -> (o => o.filter("id < 9").union(o.filter("id > 99")).count()),
    "a top per group" -> (_.withColumn("n", expr("rank() OVER (PARTITION BY status ORDER BY id)"))
      .filter("n < 3")
      .collect())
  )

  for ((name, action) <- observedUnder) test(s"an observation under $name") {
    agrees("spark/observed") { spark =>
      val observation = Observation()
      val orders = spark.sql("SELECT id, status, sha1(string(id)) h FROM orders")
      action(orders.observe(observation, count(lit(1)), sum(expr("length(h)"))))
      observation.get.toSeq
    }
  }

  test("each scan of a cached table reports the metrics that were observed while it was built") {
    val observed = (_: SparkSession).table("orders").observe("seen", count(lit(1)))
    val cached = Seq(sessions.stock, skiff).map(observed(_).cache())
    try {
      cached.foreach(_.count())
      agrees("spark/observed") { spark =>
        val ids = cached.find(_.sparkSession eq spark).get.select("id")
        ids.collect()
        ids.queryExecution.observedMetrics.toSeq
      }
    } finally cached.foreach(_.unpersist())
  }

  test("a checkpoint keeps Spark's rows and partitions") {
    agrees("spark/rdd_requested", "local") { spark =>
      val orders = spark.table("orders")
      val saved = orders.filter("id < 9").union(orders.filter("id > 99")).localCheckpoint()
      sorted(saved.selectExpr("id", "spark_partition_id()"))
    }
  }

  test("a write of a small, rewritten query gives the same rows in as many files") {
    val label = (0 until 10).map(i => s"WHEN id % 10 = $i THEN 'v$i'").mkString(" ")
    agrees("spark/partition_dependent", "local") { spark =>
      val folder = Sessions.newFolder().resolve("out").toString
      val part = s"SELECT id, CASE $label END label, id % 2 p FROM orders WHERE id"
      spark.sql(s"$part < 9 UNION ALL $part > 99").write.partitionBy("p").parquet(folder)
      val written = spark.read.parquet(folder)
      sorted(written) :+ written.inputFiles.length
    }
  }

  test("a table is read afresh after each kind of write") {
    agrees("local") { spark =>
      try
        Seq(
          "CREATE TABLE written USING parquet AS SELECT id FROM orders WHERE id < 5",
          "INSERT INTO written SELECT max(id) FROM orders",
          "INSERT OVERWRITE written SELECT id + 1 FROM orders WHERE id < 5"
        ).map { statement =>
          spark.sql(statement)
          sorted(spark.table("written"))
        }
      finally spark.sql("DROP TABLE written")
    }
  }
}
