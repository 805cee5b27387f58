package dev.skiff.it.think

import org.apache.spark.sql.functions.col
import org.apache.spark.sql.{DataFrame, SparkSession}

import dev.skiff.Skiff
import dev.skiff.it.fixture.{CountedUdf, DataFiles}

/** A filter gives Spark's rows whatever is cached, even where Spark's source skips too many. */
class ColdAndWarmSuite extends ThinkSuite {

  /** Compares with nothing cached, after a whole read, and after a pause. */
  private def agree(read: SparkSession => DataFrame, filters: String*): Unit = {
    def rows(spark: SparkSession, filter: String) =
      spark.table("source").where(filter).collect().map(_.toString).sorted.toSeq
    view("source")(read)
    val expected = filters.map(rows(sessions.stock, _))
    val states = Seq[(String, () => Any)](
      "cold" -> (() => ()),
      "warm" -> (() => skiff.table("source").collect()),
      "preloaded" -> (() => { view("source")(read); pause() })
    )
    for ((state, prepare) <- states) {
      Skiff.clearCache(skiff)
      prepare()
      for ((filter, stock) <- filters.zip(expected)) {
        if (state == "cold") Skiff.clearCache(skiff)
        val verdicts = verdictsOf(assert(rows(skiff, filter) == stock, s"$filter, $state"))
        assert(verdicts == Seq("local"), filter)
      }
    }
  }

  /** Each value has a file of its own, where it stands among others that fail most filters. */
  private def files(format: String, filler: String, values: String*): SparkSession => DataFrame = {
    val sql = s"""SELECT id, if(id % 20 = 1, array(${values.mkString(", ")})[int(id div 20)],
      $filler) AS v FROM range(0, ${20 * values.size}, 1, 1)"""
    val folder =
      DataFiles.written(sessions.stock, sql)(_.format(format).option("maxRecordsPerFile", 20))
    _.read.schema(sessions.stock.sql(sql).schema).format(format).load(folder)
  }

  private val onDoubles = Seq(
    "v = 0",
    "v >= 0",
    "v <=> -0.0D",
    "v <= -0.0D",
    "v IN (0, 7)",
    "v > 5",
    "v <> -1",
    "v = double('NaN')",
    "v < double('NaN')",
    "v > 5 OR id = 0")

  for (format <- Seq("parquet", "orc", "csv", "json")) {
    thinking(s"zeros and NaN in $format") {
      agree(files(format, "-1D", "-0.0D", "0D", "double('NaN')"), onDoubles: _*)
    }

    thinking(s"strings and dates that a reader of $format converts") {
      agree(
        files(format, "'ｚ'", "'😀'", "string(x'ff')"),
        "v = '😀'",
        "v > 'ｚ'",
        "v = string(x'ff')")
      agree(
        files(format, "DATE'1582-10-04'", "DATE'1582-10-10'", "DATE'0001-01-01'"),
        "v = DATE'1582-10-10'",
        "v > DATE'1582-10-09'",
        "v <> DATE'1582-10-09'")
    }
  }

  for (format <- Seq("parquet", "orc")) {
    thinking(s"floats, nested doubles and fractions of a millisecond in $format") {
      agree(files(format, "-1F", "-0.0F", "float('NaN')"), "v = 0F", "v > 5F")
      agree(
        files(format, "struct(-1D AS d)", "struct(-0.0D AS d)", "struct(double('NaN') AS d)"),
        "v.d = 0",
        "v.d > 5")
      def at(seconds: String) = s"TIMESTAMP'2024-01-01 00:00:$seconds'"
      sessions.withSettings("spark.sql.parquet.outputTimestampType" -> "TIMESTAMP_MILLIS") {
        agree(
          files(format, at("01"), at("01"), at("01.0007")),
          Seq("<", "<=", "<>", ">", ">=").map(test => s"v $test ${at("01.0005")}"): _*)
      }
    }
  }

  thinking("NaN in a cached table") {
    val sql = "SELECT id, array(-1D, double('NaN'), -0.0D, 9D)[int(id)] v FROM range(0, 4, 1, 2)"
    try
      agree(
        spark => {
          val cached = spark.sql(sql).cache()
          cached.collect()
          cached
        },
        onDoubles: _*)
    finally sessions.foreach(_.sql(sql).unpersist())
  }

  thinking("a key that a JSON record has twice") {
    for (multiLine <- Seq(false, true)) {
      val file = DataFiles.saved("twice.json", """{"a": 1, "b": {"a": 5}, "a": 2}""")
      agree(
        _.read.schema("a INT").option("multiLine", multiLine).json(file.toString),
        "a = 2",
        "a = 1")
    }
  }

  thinking("a UDF is not called on rows that the reader skips") {
    val file = DataFiles.saved("ids.csv", (0 until 10).map(id => s"$id,${id % 5}\n").mkString)
    def calls(spark: SparkSession) = {
      val table = spark.read.schema("id BIGINT, k INT").csv(file.toString)
      val counted = new CountedUdf(spark)
      table.collect()
      table.where(counted(col("id")) >= 0 && col("k") === 1).collect()
      counted.calls
    }
    assert(verdictsOf(assert(calls(skiff) == calls(sessions.stock))) == Seq("local", "local"))
  }

  thinking("the cache serves filters on plain doubles and plain JSON") {
    for (format <- Seq("parquet", "json")) {
      Skiff.clearCache(skiff)
      view("source")(files(format, "-1D", "0D"))
      pause()
      assert(skiff.table("source").where("v >= 0").collect().length == 1)
      assert(states("v") == "used")
    }
  }
}
