package dev.skiff.it.runtime

import java.net.URLClassLoader
import java.nio.file.{Files, Path}
import java.util.concurrent.atomic.AtomicInteger
import java.util.concurrent.{ConcurrentLinkedQueue, FutureTask}
import javax.tools.ToolProvider

import scala.jdk.CollectionConverters._

import dev.skiff.it.fixture.Sessions
import org.apache.spark.metrics.source.CodegenMetrics
import org.apache.spark.rdd.RDD
import org.apache.spark.scheduler.{SparkListener, SparkListenerTaskEnd}
import org.apache.spark.sql.catalyst.expressions.codegen.{CodeAndComment, CodeGenerator}
import org.apache.spark.sql.functions.{expr, udf}
import org.apache.spark.sql.streaming.Trigger
import org.apache.spark.sql.{DataFrame, SparkSession}
import org.apache.spark.{SparkEnv, SparkException}
import org.scalatest.DoNotDiscover
import org.scalatest.funsuite.AnyFunSuite

/** Starts contexts of its own, so [[RuntimeSuite]] runs it in another JVM. */
@DoNotDiscover
class JobChecks extends AnyFunSuite {
  import JobChecks._

  private def shuffleFiles(scratch: Path) =
    Contexts.filesUnder(scratch).count(_.getFileName.toString.matches("shuffle_.*\\.data"))

  /** The rows of each partition in their order, and what each task wrote and read. */
  private def shuffles(runtime: Boolean, settings: (String, String)*) = {
    val (scratch, tasks) = (Sessions.newFolder(), new ConcurrentLinkedQueue[String])
    val common = Seq(
      "spark.local.dir" -> scratch.toString,
      "spark.cleaner.referenceTracking" -> "false",
      "spark.sql.adaptive.coalescePartitions.minPartitionSize" -> "1k",
      "spark.sql.adaptive.advisoryPartitionSizeInBytes" -> "4k"
    )
    val rows = Contexts.run(runtime, common ++ settings) { spark =>
      spark.sparkContext.addSparkListener(new SparkListener {
        override def onTaskEnd(end: SparkListenerTaskEnd): Unit = {
          val (in, out) = (end.taskMetrics.shuffleReadMetrics, end.taskMetrics.shuffleWriteMetrics)
          val read = Seq(in.localBlocksFetched, in.localBytesRead, in.recordsRead)
          tasks.add(s"${end.taskInfo.index} $read ${out.bytesWritten} ${out.recordsWritten}")
        }
      })
      val small = smallShuffles(spark).map(partitionsOf)
      assert((shuffleFiles(scratch) == 0) == runtime)
      val large = largeShuffles(spark).map(partitionsOf(_).hashCode)
      assert(shuffleFiles(scratch) > 0)
      small ++ large
    }
    (rows, tasks.asScala.toSeq.sorted)
  }

  test("shuffles have Spark's partitions, order and sizes, and only large ones have files") {
    assert(shuffles(runtime = true) == shuffles(runtime = false))
  }

  test("the same with another serializer, codec and checksums of rows") {
    val settings = Seq(
      "spark.serializer" -> "org.apache.spark.serializer.KryoSerializer",
      "spark.io.compression.codec" -> "zstd",
      "spark.sql.shuffle.orderIndependentChecksum.enabled" -> "true"
    )
    assert(shuffles(runtime = true, settings: _*) == shuffles(runtime = false, settings: _*))
  }

  test("empty partitions keep their tasks and rows, and most do not set up their operators") {
    def run(runtime: Boolean) = {
      val tasks = new ConcurrentLinkedQueue[(String, Long)]
      val settings =
        Seq("spark.sql.adaptive.enabled" -> "false", "spark.sql.shuffle.partitions" -> "30")
      val results = Contexts.run(runtime, settings) { spark =>
        spark.sparkContext.addSparkListener(new SparkListener {
          override def onTaskEnd(end: SparkListenerTaskEnd): Unit = tasks.add(
            s"${end.stageId} ${end.taskInfo.index} ${end.taskMetrics.shuffleWriteMetrics.recordsWritten}" ->
              end.taskMetrics.peakExecutionMemory)
        })
        val groups = numbers(spark, 100).groupBy("key").count()
        val calls = spark.sparkContext.longAccumulator
        val counted = udf { (n: Long) => calls.add(n); n }
        val frames = Seq(
          groups,
          groups.orderBy("key"),
          groups.selectExpr("count(*)", "max(count)"),
          groups.selectExpr("*", "spark_partition_id()", "rand(1)").coalesce(3),
          groups.select(counted(groups("count")))
        )
        (frames.map(frame => partitionsOf(frame.rdd)), calls.sum)
      }
      (results, tasks.asScala.toMap)
    }
    val (stock, quick) = (run(runtime = false), run(runtime = true))
    assert(quick._1 == stock._1)
    assert(quick._2.keySet == stock._2.keySet)
    assert(quick._2.count(_._2 == 0) > stock._2.count(_._2 == 0) + 30)
  }

  test("the operators above a shuffle serve another thread, and share the user's objects") {
    def outcome(runtime: Boolean) = Contexts.run(runtime) { spark =>
      val rows = numbers(spark, 100).toDF()
      val shuffled = rows.repartition(9, rows("id"))
      val sorted = shuffled.sortWithinPartitions("id").rdd.mapPartitions { partition =>
        val reading = new FutureTask(() => partition.toList)
        new Thread(reading).start()
        reading.get().iterator
      }
      val calls = new AtomicInteger
      val counted = udf(() => calls.incrementAndGet()).asNondeterministic()
      val counts = shuffled.select(counted()).rdd.map(_ => calls.get())
      (partitionsOf(sorted), partitionsOf(counts))
    }
    assert(outcome(runtime = true) == outcome(runtime = false))
  }

  test("shuffles in memory are counted, give way to newer ones, and are freed") {
    val scratch = Sessions.newFolder()
    val settings = Seq(
      "spark.local.dir" -> scratch.toString,
      "spark.cleaner.referenceTracking" -> "false",
      "spark.shuffle.compress" -> "false",
      "spark.testing.memory" -> s"${64 << 20}",
      "spark.testing.reservedMemory" -> "0"
    )
    Contexts.run(runtime = true, settings) { spark =>
      def used = SparkEnv.get.memoryManager.storageMemoryUsed
      val shuffled = Seq.fill(8)(
        spark.sparkContext
          .parallelize(0 until 100, 1)
          .map(n => (n, new Array[Byte](2000)))
          .groupByKey(3))
      def readAll() = for (each <- shuffled)
        assert(each.keys.collect().sorted.toSeq == (0 until 100))
      readAll()
      val inMemory = shuffled.size - shuffleFiles(scratch)
      assert(inMemory > 0 && inMemory < shuffled.size)
      readAll()
      val before = used
      shuffled.indices.foreach(SparkEnv.get.shuffleManager.unregisterShuffle)
      assert((before - used) / 200000 == inMemory)
      assert(shuffleFiles(scratch) == 0)
    }
  }

  test("writes and streams leave Hadoop's files and permissions, and start no process") {
    def files(runtime: Boolean) = {
      val folder = Sessions.newFolder()
      val settings =
        Seq(
          "spark.sql.shuffle.partitions" -> "2",
          "spark.hadoop.fs.permissions.umask-mode" -> "027")
      val started = Contexts.processesOf(Contexts.run(runtime, settings) { spark =>
        numbers(spark, 20).write.partitionBy("key").json(s"$folder/table")
        assert(spark.sparkContext.textFile(s"$folder/table/*/part*").count() == 20)
        spark.readStream
          .schema("id LONG, key LONG")
          .json(s"$folder/table")
          .dropDuplicates("key")
          .writeStream
          .option("checkpointLocation", s"$folder/checkpoint")
          .trigger(Trigger.AvailableNow())
          .start(s"$folder/sink")
          .awaitTermination()
      })
      (
        Contexts.listing(folder),
        started.map(_.split(' ').head).toSet & Set("chmod", "readlink", "ls"))
    }
    val (stock, quick) = (files(runtime = false), files(runtime = true))
    assert(quick == ((stock._1, Set())))
    assert(stock._2.nonEmpty)
  }

  test("a stream's state and memory sink give Spark's rows and progress, and start no thread") {
    def checksumThreads = Thread.getAllStackTraces.keySet.asScala.toSet
      .filter((_: Thread).getName.startsWith("ChecksumCheckpoint"))
    def outcome(runtime: Boolean) = Contexts.run(runtime) { spark =>
      val (folder, before) = (Sessions.newFolder(), checksumThreads)
      spark.conf.set("spark.sql.shuffle.partitions", "9")
      // The second file closes the windows of the first, in partitions that get no rows.
      for ((rows, n) <- Seq("1,1\n2,1\n3,2\n4,3", "60,1").zipWithIndex) {
        assert(Files.writeString(folder.resolve(s"$n.csv"), rows).toFile.setLastModified(n * 1000L))
      }
      val batches = for (mode <- Seq("complete", "update", "append")) yield {
        val query = spark.readStream
          .schema("time LONG, key LONG")
          .option("maxFilesPerTrigger", 1)
          .csv(s"$folder/*.csv")
          .selectExpr("timestamp_seconds(time) AS time", "key")
          .withWatermark("time", "1 second")
          .groupBy(expr("window(time, '10 seconds')"), expr("key"))
          .count()
          .writeStream
          .outputMode(mode)
          .format("memory")
          .queryName(mode)
          .option("checkpointLocation", s"$folder/$mode")
          .trigger(Trigger.AvailableNow())
          .start()
        query.awaitTermination()
        val progress = query.recentProgress.toSeq.map { batch =>
          val state = batch.stateOperators.head
          val counts = Seq(state.numRowsTotal, state.numRowsUpdated, state.numRowsRemoved)
          (batch.numInputRows, batch.sink.numOutputRows, counts, state.numStateStoreInstances)
        }
        val rows = spark.table(mode).collect().toSeq
        assert(rows.size >= 3)
        (rows, progress)
      }
      assert(!runtime || checksumThreads.subsetOf(before))
      (batches, Contexts.listing(folder))
    }
    assert(outcome(runtime = true) == outcome(runtime = false))
  }

  test("tasks see Hadoop's settings, and fail to serialise, as in Spark") {
    def outcome(runtime: Boolean) = Contexts.run(runtime) { spark =>
      val file = Files.writeString(Sessions.newFolder().resolve("text"), "a;b\nc")
      val lines = spark.sparkContext.textFile(file.toString, 1)
      spark.sparkContext.hadoopConfiguration.set("textinputformat.record.delimiter", ";")
      val error = intercept[SparkException](capturing(lines, new Object)).getCause
      (lines.collect().toSeq, error.getMessage.replaceAll("[@/$]\\w+", ""))
    }
    assert(outcome(runtime = true) == outcome(runtime = false))
  }

  test("code is compiled once for all sessions, unless it names a class of the user's") {
    Contexts.run(runtime = true) { spark =>
      def compilations(session: SparkSession) = {
        val before = CodegenMetrics.METRIC_COMPILATION_TIME.getCount
        assert(session.range(3).selectExpr("id * 4711").collect().last.getLong(0) == 9422)
        CodegenMetrics.METRIC_COMPILATION_TIME.getCount - before
      }
      assert(compilations(spark) > 0)
      assert(compilations(spark.newSession()) == 0)

      val code = "public Object generate(Object[] references) { return Mine.name(); }"
      def nameUnder(loader: ClassLoader) = {
        val (thread, before) = (Thread.currentThread, Thread.currentThread.getContextClassLoader)
        thread.setContextClassLoader(loader)
        try CodeGenerator.compile(new CodeAndComment(code, Map.empty))._1.generate(Array.empty)
        finally thread.setContextClassLoader(before)
      }
      intercept[Exception](nameUnder(getClass.getClassLoader))
      for (name <- Seq("first", "second")) assert(nameUnder(loaderOfClassThatSays(name)) == name)
    }
  }
}

object JobChecks {
  private def numbers(spark: SparkSession, count: Int): DataFrame =
    spark.range(0, count, 1, 3).selectExpr("id", "id * id % 7 AS key")

  private def pairs(spark: SparkSession, count: Int) =
    spark.sparkContext.parallelize(0 until count, 2).map(n => (n * 31 % 1009, n.toLong * n))

  private def smallShuffles(spark: SparkSession): Seq[RDD[_]] = {
    val few = numbers(spark, 2000)
    Seq(
      few.repartition(few("id")).rdd,
      few.repartition(5).rdd,
      few.repartition(201, few("key")).rdd.coalesce(2),
      few.groupBy("key").count().rdd,
      few.orderBy("key").rdd,
      few.where("id * key < 0").repartition(3).rdd,
      few.hint("merge").join(few.selectExpr("id * 2 AS id"), "id").rdd,
      pairs(spark, 2000).reduceByKey(_ + _, 3),
      pairs(spark, 2000).groupByKey(3),
      pairs(spark, 2000).sortByKey(numPartitions = 2)
    )
  }

  /** Each of Spark's three writers, with more than a task may keep. */
  private def largeShuffles(spark: SparkSession): Seq[RDD[_]] = {
    val many = numbers(spark, 60000)
    def noise(seed: Long) = new scala.util.Random(seed).nextString(2000)
    val wide = pairs(spark, 1500).mapValues(noise)
    Seq(
      many.repartition(4, many("key")).rdd,
      many.repartition(201, many("key")).rdd.coalesce(2),
      wide.reduceByKey(_ + _, 3),
      wide.groupByKey(3)
    )
  }

  private def partitionsOf(rows: RDD[_]): Seq[Seq[String]] =
    rows.map(_.toString).glom().collect().map(_.toSeq).toSeq

  private def capturing(lines: RDD[String], value: AnyRef) = lines.map(_ + value)

  private def loaderOfClassThatSays(name: String) = {
    val folder = Sessions.newFolder()
    val source = s"""public class Mine { public static String name() { return "$name"; } }"""
    val file = Files.writeString(folder.resolve("Mine.java"), source)
    assert(ToolProvider.getSystemJavaCompiler.run(null, null, null, file.toString) == 0)
    new URLClassLoader(Array(folder.toUri.toURL), getClass.getClassLoader)
  }
}
