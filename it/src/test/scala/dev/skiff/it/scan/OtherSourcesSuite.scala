package dev.skiff.it.scan

import dev.skiff.it.fixture.{DataFiles, Jobs, ParitySuite, Sessions}
import java.nio.file.Files
import java.sql.DriverManager
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.streaming.Trigger
import scala.util.Try

/** What streams have written, paths in SQL, and databases. */
class OtherSourcesSuite extends ParitySuite {
  private def numbers(spark: SparkSession) = spark.readStream
    .schema("n INT")
    .csv(DataFiles.saved("numbers.csv", "1\n2\n2\n").getParent.toString)
    .writeStream
    .trigger(Trigger.AvailableNow())
    .option("checkpointLocation", Sessions.newFolder().toString)

  test("a memory sink") {
    sessions.foreach(numbers(_).format("memory").queryName("sunk").start().awaitTermination())
    query("SELECT n, count(*), spark_partition_id() FROM sunk GROUP BY n").runsOnSpark(
      "partition_dependent")
    query("SELECT n, spark_partition_id() FROM sunk").ordered.runsLocally()
  }

  test("a file sink, without the files that it has not committed") {
    val folder = Sessions.newFolder()
    numbers(sessions.stock).format("csv").start(folder.toString).awaitTermination()
    Files.writeString(folder.resolve("part-stray.csv"), "9\n")
    frame(_.read.schema("n INT").csv(folder.toString).groupBy("n").count()).runsLocally()
  }

  test("a path in SQL is read without a job, and fails as in Spark") {
    val folder = Sessions.newFolder().resolve("out")
    sessions.stock.table("orders").write.partitionBy("status").parquet(folder.toString)
    val sql = s"""WITH paid AS (SELECT * FROM parquet.`$folder` o WHERE o.id > 9)
                  SELECT status, count(*) FROM paid
                  WHERE id < (SELECT max(id) FROM PARQUET.`$folder`) GROUP BY 1"""
    assert(Jobs.startedBy(skiff)(skiff.sql(sql).collect())._2 == 0)
    query(sql).runsLocally()
    for (path <- Seq(folder.resolve("missing"), DataFiles.saved("not.parquet", "text"))) {
      def error(spark: SparkSession) =
        Try(spark.sql(s"TABLE parquet.`$path`")).failed.get.getMessage.takeWhile(_ != ']')
      assert(error(skiff) == error(sessions.stock))
    }
  }

  test("a database") {
    val url = s"jdbc:duckdb:${Sessions.newFolder()}/shop.db"
    val connection = DriverManager.getConnection(url)
    try {
      connection
        .createStatement()
        .execute("CREATE TABLE items AS SELECT range AS id FROM range(50)")
      sessions.foreach(
        _.read
          .format("jdbc")
          .option("url", url)
          .option("dbtable", "items")
          .load()
          .createTempView("items"))
      query("SELECT id % 3, count(*) FROM items WHERE id > 9 GROUP BY 1").runsLocally()
      val groups = "(SELECT id % 7 AS id, count(*) n FROM items GROUP BY 1)"
      query("SELECT id * 2 FROM items WHERE id > 9 ORDER BY id DESC LIMIT 3").ordered.runsLocally()
      query(s"SELECT id, rank() OVER (ORDER BY n, id) FROM $groups ORDER BY id").ordered
        .runsLocally()
      query(s"SELECT status, n FROM $groups JOIN orders USING (id)").runsLocally()
      query("SELECT id FROM items UNION ALL SELECT id FROM orders").runsLocally()
      query("SELECT id % 2, id % 3, count(*) FROM items GROUP BY ROLLUP (id % 2, id % 3)")
        .runsLocally()
      query("SELECT id FROM items ORDER BY id").runsOnSpark("unsupported")
      query(s"SELECT * FROM $groups a JOIN $groups b USING (id)").runsOnSpark("unsupported")
      query("SELECT status FROM items JOIN orders USING (id)").runsOnSpark("unsupported")
      query("SELECT * FROM items WHERE id > (SELECT min(id) FROM orders)").runsOnSpark(
        "unsupported")
    } finally connection.close()
  }
}
