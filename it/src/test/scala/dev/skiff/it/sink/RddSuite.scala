package dev.skiff.it.sink

import dev.skiff.it.fixture.{CountedUdf, History, Jobs, ParitySuite, Sessions}
import dev.skiff.bench.soak.Scheduler
import org.apache.spark.{NarrowDependency, SparkEnv}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.functions.{col, count, lit, monotonically_increasing_id}
import org.apache.spark.sql.{DataFrame, Observation, SparkSession}
import org.apache.spark.storage.{RDDBlockId, StorageLevel}

/** RDDs, caches and checkpoints that are made from the engine's result. */
class RddSuite extends ParitySuite {
  private def totals(spark: SparkSession) =
    spark.sql("SELECT customer, status, sum(total) total FROM orders GROUP BY ALL")

  private def sorted(rows: Iterable[Any]) = rows.map(_.toString).toSeq.sorted

  private def hasShuffle(rdd: RDD[_]): Boolean =
    rdd.dependencies.exists(dependency =>
      !dependency.isInstanceOf[NarrowDependency[_]] || hasShuffle(dependency.rdd))

  /** Compares with stock, and gives the jobs that Skiff's session started. */
  private def agrees(verdicts: String*)(work: SparkSession => Iterable[Any]): Int = {
    var jobs = 0
    val seen = verdictsOf {
      val (expected, (actual, started)) =
        sessions.sideBySide(work, spark => Jobs.startedBy(spark)(work(spark)))
      assert(expected.nonEmpty && sorted(actual) == sorted(expected))
      jobs = started
    }
    assert(seen.distinct == verdicts)
    jobs
  }

  test("one DataFrame gives the same rows to every action") {
    skiff.sparkContext.setCheckpointDir(Sessions.newFolder().toString)
    def open(): Seq[DataFrame] = Seq(
      skiff
        .table("orders")
        .select("customer")
        .distinct()
        .withColumn("n", monotonically_increasing_id()),
      totals(skiff).orderBy("status").limit(7))
    val verdicts = verdictsOf(for (rows <- open()) {
      val folder = Sessions.newFolder().resolve("out").toString
      rows.write.parquet(folder)
      val others = Seq(
        skiff.read.parquet(folder).collect(),
        rows.rdd.collect(),
        rows.localCheckpoint().collect(),
        rows.checkpoint().collect())
      val collected = sorted(rows.collect())
      assert(
        (others :+ rows.select("*").cache().collect()).map(sorted(_)).distinct == Seq(collected))
      rows.select("*").unpersist()
    })
    assert(verdicts.distinct == Seq("local"))
  }

  test("rdd, toJSON and foreach start one job, with no shuffle") {
    assert(agrees("local")(totals(_).rdd.collect()) == 1)
    assert(agrees("local")(totals(_).toJSON.rdd.collect()) == 1)
    assert(agrees("local") { spark =>
      val seen = spark.sparkContext.longAccumulator
      totals(spark).foreach(_ => seen.add(1))
      Seq(seen.value)
    } == 1)
    assert(!hasShuffle(totals(skiff).rdd) && totals(skiff).rdd.getNumPartitions == 1)
  }

  test("the partitions that the user asked for survive a rename, a sort and a small join") {
    def partitions(frame: DataFrame) = frame.rdd.glom().collect().toSeq.map(_.toSeq)
    val spread = skiff.table("orders").repartition(4, col("customer"))
    val ranked = spread
      .selectExpr("customer", "row_number() OVER (PARTITION BY customer ORDER BY id) AS n")
      .withColumnRenamed("customer", "key")
    val keys = partitions(ranked).map(_.map(_.get(0)).toSet)
    assert(keys.size == 4 && keys.map(_.size).sum == keys.flatten.distinct.size)

    val few = skiff.table("customers").selectExpr("id AS customer").where("customer % 3 = 0")
    val ordered =
      skiff.table("orders").repartition(3).join(few, "customer").sortWithinPartitions("id")
    val ids = partitions(ordered.selectExpr("id + 1L")).map(_.map(_.getLong(0)))
    assert(ids.size == 3 && ids == ids.map(_.sorted))
    assert(
      partitions(
        skiff.table("sales").join(few.repartition(50), col("id") === col("customer"))).size < 50)
  }

  test("nested values, and a result that is too large to travel with its task") {
    agrees("local")(
      _.sql("SELECT id, items, tags, point, span FROM nested ORDER BY id").rdd.collect())
    agrees("local")(_.sql("SELECT * FROM sales ORDER BY id").rdd.map(_.toString.hashCode).collect())
    assert(
      skiff
        .sql("SELECT id FROM sales ORDER BY id")
        .rdd
        .map(_.getLong(0))
        .collect()
        .toSeq == (0L until 100000L))
  }

  test("the user's code in one stage runs only when its rows are read") {
    val counted = new CountedUdf(skiff)
    assert(verdictsOf(skiff.range(9).select(counted(col("id"))).rdd) == Seq("spark/rdd_requested"))
    assert(counted.calls == 0)
  }

  test("bad data fails as in Spark") {
    query("SELECT DISTINCT 1 / quantity FROM orders")
      .via(_.toDF().rdd.collect().toSeq)
      .onlyWithAnsi(true)
      .fails("DIVIDE_BY_ZERO")
  }

  test("observe counts the engine's rows") {
    assert(agrees("local") { spark =>
      val observation = Observation()
      totals(spark)
        .observe(observation, count(lit(1)))
        .where("total > 500")
        .collect() ++ observation.get
    } == 1)
  }

  test("a cache is built by one task, shows in the Storage tab, and serves Spark's jobs") {
    val cached = totals(skiff).persist(StorageLevel.DISK_ONLY)
    try {
      val (rows, jobs) = Jobs.startedBy(skiff)(sorted(cached.select("*").collect()))
      assert(jobs == 1 && rows == sorted(totals(sessions.stock).collect()))
      Scheduler.drainListeners(skiff.sparkContext)
      val id = skiff.sparkContext.getPersistentRDDs.keys.max
      val stored = skiff.sparkContext.getRDDStorageInfo.find(_.id == id).get
      assert(
        (stored.numCachedPartitions, stored.memSize, stored.storageLevel) == ((
          1,
          0L,
          StorageLevel.DISK_ONLY)))
      SparkEnv.get.blockManager.removeBlock(RDDBlockId(id, 0))
      sessions.withSettings("spark.skiff.local.enabled" -> "false")(
        assert(sorted(cached.select("*").collect()) == rows))
    } finally cached.unpersist()
  }

  test("an iteration over checkpoints starts one job for each") {
    assert(agrees("local") { spark =>
      Iterator
        .iterate(totals(spark))(
          _.groupBy("status").agg(count(lit(1)).as("total")).localCheckpoint())
        .drop(3)
        .next()
        .collect()
    } == 3)
  }

  test("many small files are named as the reason") {
    val folder = Sessions.newFolder().resolve("out").toString
    sessions.stock
      .range(0, 60, 1, 1)
      .selectExpr("string(id)")
      .write
      .option("maxRecordsPerFile", 1)
      .text(folder)
    sessions.withSettings("spark.skiff.local.maxBytes" -> "100k") {
      val entries = History.addedBy(skiff)(skiff.read.text(folder).count())._2
      assert(entries.flatMap(_.reason).mkString.endsWith("opening 60 small files"))
    }
  }
}
