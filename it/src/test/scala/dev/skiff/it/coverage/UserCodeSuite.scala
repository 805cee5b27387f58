package dev.skiff.it.coverage

import dev.skiff.internal.spark.version.SparkRelease.V4_0
import dev.skiff.it.fixture.{CountedUdf, ParitySuite}
import org.apache.spark.TaskContext
import org.apache.spark.sql.{Encoder, Encoders, SparkSession}
import org.apache.spark.sql.api.java.UDF1
import org.apache.spark.sql.expressions.Aggregator
import org.apache.spark.sql.functions.{col, udaf, udf}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.StringType

/** Lambdas, UDFs, aggregators and RDDs, which run in the driver as a task would run them. */
class UserCodeSuite extends ParitySuite {
  import UserCodeSuite._

  private implicit val ints: Encoder[Int] = Encoders.scalaInt
  private implicit val strings: Encoder[String] = Encoders.STRING
  private implicit val orderEncoder: Encoder[Order] = Encoders.product[Order]

  private def orders(spark: SparkSession) = spark.table("orders").as[Order]

  test("a join under a LIMIT calls a UDF only on the rows that it needs") {
    val counted = new CountedUdf(skiff)
    val rows = skiff.range(50000).select((col("id") % 10).as("id"), counted(col("id")))
    val verdicts = verdictsOf(assert(rows.join(skiff.range(10), "id").take(21).length == 21))
    assert(verdicts == Seq("local"))
    assert(counted.calls == 21)
  }

  test("user code above a shuffle of many rows runs in several tasks") {
    val task = udf((_: Long) => TaskContext.getPartitionId())
    val sales = skiff.table("sales")
    for (rows <- Seq(
        sales.orderBy("buyer").select(task(col("id"))),
        sales.repartition(col("item")).select(task(col("id"))),
        sales
          .groupByKey(_.getAs[Long]("id").toInt % 50)
          .mapGroups((_, _) => TaskContext.getPartitionId())
          .toDF()
      )) {
      assert(verdictsOf(assert(rows.collect().distinct.length == 2)) == Seq("local"))
    }
  }

  test("groups of many rows stay whole") {
    frame(_.range(100000).groupByKey(_.toInt % 50).mapGroups((key, rows) => s"$key ${rows.size}"))
      .onlyWithAnsi(true)
      .runsLocally()
  }

  test("a UDF that throws an Error") {
    val unfinished = udf((id: Int) => if (id < 0) id else ???)
    frame(_.table("orders").select(unfinished(col("id")))).fails("FAILED_EXECUTE_UDF")
  }

  test("typed filter, map and flatMap") {
    frame(orders(_).filter(_.quantity.exists(_ > 3)).map(o => o.copy(id = -o.id))).ordered
      .runsLocally()
    frame(orders(_).flatMap(order => Seq.fill(order.id % 3)(order.status))).ordered.runsLocally()
  }

  test("mapPartitions sees Spark's partitions, task context and settings") {
    frame(_.range(0, 10000, 1, 3).mapPartitions { rows =>
      Iterator(s"${TaskContext.getPartitionId()} ${rows.size} ${SQLConf.get.ansiEnabled}")
    }).ordered.runsLocally()
  }

  test("mapGroups, reduceGroups and cogroup") {
    def groups(spark: SparkSession) = orders(spark).groupByKey(_.id % 7)
    frame(groups(_).mapGroups((key, rows) => s"$key ${rows.map(_.id).sum}")).runsLocally()
    frame(groups(_).reduceGroups((a, b) => if (a.id > b.id) a else b)).runsLocally()
    // Spark 3.5 confuses the columns of two reads of one table.
    if (isAtLeast(V4_0)) frame { spark =>
      groups(spark).cogroup(orders(spark).groupByKey(_.id % 9)) { (key, left, right) =>
        Seq(s"$key ${left.size} ${right.size}")
      }
    }.runsLocally()
  }

  test("joinWith") {
    frame { spark =>
      val (left, right) = (orders(spark).as("l"), orders(spark).as("r"))
      left.joinWith(right, col("l.id") === col("r.quantity"), "left")
    }.runsLocally()
  }

  test("Scala and Java UDFs") {
    sessions.foreach { spark =>
      spark.udf.register("twice", (n: Int) => n * 2)
      spark.udf.register("label", ((text: String) => s"<$text>"): UDF1[String, String], StringType)
    }
    query("SELECT twice(quantity), label(status) FROM orders WHERE twice(id) > 9").ordered
      .runsLocally()
    query("SELECT label(region), sum(twice(item)) FROM sales GROUP BY 1").runsLocally()
  }

  test("a UDF that throws") {
    frame(_.table("orders").select(udf((text: String) => text.length).apply(col("status"))))
      .setting("spark.skiff.udf.enabled", "false")
      .fails("FAILED_EXECUTE_UDF")
  }

  test("a UDF adds to an accumulator once for each row") {
    val counted = new CountedUdf(skiff)
    val verdicts = verdictsOf(skiff.table("sales").select(counted(col("id"))).collect())
    assert(verdicts == Seq("local"))
    assert(counted.calls == 100000)
  }

  test("an Aggregator, typed and as a SQL function") {
    sessions.foreach(_.udf.register("sum_of_squares", udaf(SumOfSquares, ints)))
    query("SELECT status, sum_of_squares(id) FROM orders GROUP BY status").runsLocally()
    frame(orders(_).map(_.id).groupByKey(_ % 3).agg(SumOfSquares.toColumn)).runsLocally()
  }

  test("an RDD with narrow dependencies") {
    frame { spark =>
      val numbers = spark.sparkContext.parallelize(1 to 100, 3).map(_ * 2)
      spark.createDataset(numbers).selectExpr("value", "spark_partition_id()", "rand(4)")
    }.ordered.runsLocally()
  }

  test("an RDD with a shuffle goes to Spark") {
    frame(spark => spark.createDataset(spark.sparkContext.parallelize(1 to 9, 2).distinct()))
      .runsOnSpark("unsupported")
  }
}

object UserCodeSuite {
  final case class Order(id: Int, status: String, quantity: Option[Int])

  object SumOfSquares extends Aggregator[Int, Long, Long] {
    override def zero: Long = 0
    override def reduce(sum: Long, value: Int): Long = sum + value.toLong * value
    override def merge(left: Long, right: Long): Long = left + right
    override def finish(sum: Long): Long = sum
    override def bufferEncoder: Encoder[Long] = Encoders.scalaLong
    override def outputEncoder: Encoder[Long] = Encoders.scalaLong
  }
}
