package dev.skiff.it.scan

import dev.skiff.it.fixture.{DataFiles, ParitySuite}

/** What Spark's scans skip decides the partitions, and the rows for which a number is drawn. */
class PruningSuite extends ParitySuite {
  private val Rows = "SELECT id, nullif(id % 7, 3) x, int(id % 4) p FROM range(0, 80, 1, 2)"

  test("a subquery prunes folders before the files are packed into partitions") {
    val folder = DataFiles.written(sessions.stock, Rows)(_.partitionBy("p"))
    sessions.foreach(_.read.parquet(folder).createOrReplaceTempView("days"))
    val latest = "p = (SELECT max(p) FROM days)"
    for (condition <- Seq(
        latest,
        s"$latest OR (p = 0 AND x > 4)",
        "p < (SELECT max(int(id)) FROM range(3) WHERE id > 5)")) {
      query(s"""SELECT id, spark_partition_id(), monotonically_increasing_id(), rand(1) FROM days
        |WHERE $condition""".stripMargin).ordered.onlyWithAnsi(true).runsLocally()
    }
  }

  test("a reader drops rows before an earlier conjunct draws for them") {
    val folder = DataFiles.written(sessions.stock, Rows)(_.format("csv"))
    for (condition <- Seq(
        "rand(1) < 0.5 AND x > 2",
        "x IS NOT NULL AND rand(1) < 0.5",
        "x > 2 AND rand(1) < 0.5")) {
      frame(_.read.schema("id LONG, x LONG, p INT").csv(folder).where(condition)).ordered
        .onlyWithAnsi(true)
        .runsLocally()
    }
  }

  test("a cached table skips batches before an earlier conjunct draws for them") {
    sessions.withSettings("spark.sql.inMemoryColumnarStorage.batchSize" -> "10") {
      sessions.execute(s"CACHE TABLE batches AS $Rows")
    }
    def filtered(condition: String) =
      query(s"SELECT id FROM batches WHERE $condition").ordered.onlyWithAnsi(true)
    try {
      filtered("id > 25 AND rand(1) < 0.5").runsLocally()
      filtered("rand(1) < 0.5 AND id > 25").runsOnSpark("partition_dependent")
    } finally sessions.execute("UNCACHE TABLE batches")
  }
}
