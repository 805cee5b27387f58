package dev.skiff.it.coverage

import java.nio.file.Files

import dev.skiff.internal.spark.version.SparkRelease.V4_0
import dev.skiff.it.fixture.{DataFiles, ParitySuite}
import org.apache.spark.SparkEnv
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.execution.columnar.InMemoryRelation
import org.apache.spark.storage.RDDBlockId
import org.scalatest.BeforeAndAfterEach

class CachedTableSuite extends ParitySuite with BeforeAndAfterEach {
  override def afterEach(): Unit = sessions.foreach(_.catalog.clearCache())

  for (level <- Seq("MEMORY_AND_DISK", "DISK_ONLY")) {
    test(s"a table cached as $level") {
      sessions.execute(s"""CACHE TABLE cached_$level OPTIONS ('storageLevel' '$level') AS
                           SELECT s.*, n.items FROM sales s JOIN nested n ON s.item = n.id""")
      query(s"SELECT * FROM cached_$level WHERE weight > 90").ordered.runsLocally()
      query(s"SELECT region, sum(price) FROM cached_$level GROUP BY region").runsLocally()
    }
  }

  test("the first query builds a lazy cache") {
    val before = skiff.sparkContext.getPersistentRDDs.size
    sessions.execute("CACHE LAZY TABLE unbuilt AS SELECT status, total FROM orders")
    val verdicts = verdictsOf(assert(skiff.table("unbuilt").count() == 300))
    assert(verdicts == Seq("local"))
    assert(skiff.sparkContext.getPersistentRDDs.size == before + 1)
    query("SELECT status, max(total) FROM unbuilt GROUP BY status").runsLocally()
  }

  test("a cache keeps its rows when the file changes, until it is dropped") {
    val file = DataFiles.saved("numbers.csv", "1\n2\n")
    sessions.foreach(_.read.schema("n INT").csv(file.toString).createTempView("numbers"))
    sessions.execute("CACHE TABLE numbers")
    Files.writeString(file, "7\n8\n")
    query("SELECT sum(n) FROM numbers").runsLocally()
    sessions.execute("UNCACHE TABLE numbers")
    query("SELECT sum(n) FROM numbers").keepingCache.runsLocally()
  }

  test("under a limit, only the partitions that are read are built") {
    val (expected, actual) = sessions.sideBySide(builtByFirstRow, builtByFirstRow)
    // Spark 3.5 builds the whole cache first.
    assert(expected == (if (isAtLeast(V4_0)) 1 else 4) && actual == expected)
    assert(verdictsOf(builtByFirstRow(skiff)).last == "spark/cache_not_built")
  }

  private def builtByFirstRow(spark: SparkSession) = {
    val cached = spark.range(0, 40, 1, 4).selectExpr(s"id + ${System.nanoTime()}").cache()
    cached.head()
    val relation = cached.queryExecution.withCachedData.asInstanceOf[InMemoryRelation]
    val id = relation.cacheBuilder.cachedColumnBuffers.id
    (0 until 4).count(part => SparkEnv.get.blockManager.getStatus(RDDBlockId(id, part)).isDefined)
  }
}
