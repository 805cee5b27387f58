package dev.skiff.it.rolling

import scala.jdk.CollectionConverters._
import scala.util.Using

import org.apache.spark.sql.{DataFrame, Row}
import org.apache.spark.sql.functions.col

import dev.skiff.internal.spark.version.SparkRelease.V4_0
import dev.skiff.Skiff
import dev.skiff.it.fixture.Sessions
import dev.skiff.it.rewrite.RewriteSuite

class RollingPairsSuite extends RewriteSuite {
  private val Pushdown = "PushFilterIntoRollingPairs"

  private def table(name: String, sql: String): DataFrame = {
    val folder = Sessions.newFolder().resolve(name).toString
    sessions.stock.sql(sql).write.parquet(folder)
    sessions.foreach(_.read.parquet(folder).createOrReplaceTempView(name))
    skiff.table(name)
  }

  /** Several tiles on Spark. The days are out of order, and some are tied or null. */
  private lazy val wide = table(
    "wide",
    s"""SELECT nullif(id * 7 % 20, 5) AS day, 'text' AS note,
      ${repeat(40, ", ", "if(hash(id, #) % 9 = 0, NULL, hash(#, id) / 1e9) AS s#")}
      FROM range(0, 24, 1, 2)"""
  )

  /** Several chunks on Spark, and every numeric type. */
  private lazy val long = table(
    "long",
    """SELECT date_add(DATE'2020-01-01', int(-id)) AS day, nullif(tinyint(hash(id) % 9), 3) AS a,
      CAST(hash(id, 1) / 100 AS DECIMAL(20, 2)) AS b, float(sin(id)) AS c FROM range(0, 2500, 1, 2)"""
  )

  private def onSpark[T](body: => T): T =
    sessions.withSettings("spark.skiff.local.enabled" -> "false")(body)

  private def locally(frame: DataFrame): Seq[Row] = routed("local", frame)

  private def inTasks(frame: => DataFrame): Seq[Row] = onSpark(routed("spark/disabled", frame))

  private def routed(verdict: String, frame: DataFrame): Seq[Row] = {
    var rows = Seq.empty[Row]
    assert(verdictsOf { rows = frame.collect().toSeq } == Seq(verdict))
    rows
  }

  private def assertClose(expected: Seq[Row], actual: Seq[Row]): Unit = {
    def byKey(rows: Seq[Row]) = rows.groupBy(_.toSeq.take(3)).map { case (key, group) =>
      key -> group.map(row => if (row.isNullAt(3)) Double.MaxValue else row.getDouble(3))
    }
    val (left, right) = (byKey(expected), byKey(actual))
    assert(expected.size == actual.size && left.keySet == right.keySet)
    for ((key, values) <- left; (a, b) <- values.sorted.zip(right(key).sorted)) {
      assert((a - b).abs <= 1e-9 * a.abs.max(1), key)
    }
  }

  test("the schema, and a row for each input row and pair") {
    val result = Skiff.rollingCorr(wide, "DAY", 5)
    assert(
      result.schema.toDDL == "day BIGINT,left STRING NOT NULL,right STRING NOT NULL,corr DOUBLE")
    assert(result.count() == 24 * 40 * 39 / 2)
  }

  for ((function, aggregate) <- Seq("rolling_corr" -> "corr", "rolling_cov" -> "covar_samp")) {
    test(s"$function gives what Spark's $aggregate does, locally and in tasks") {
      val columns = long.columns.tail.toSeq
      val sql = columns.combinations(2).map { pair =>
        val (l, r) = (pair(0), pair(1))
        s"""SELECT day, '$l', '$r', if(count($l, $r) OVER w >= 8, $aggregate($l, $r) OVER w, NULL)
          FROM long WINDOW w AS (ORDER BY day ROWS 9 PRECEDING)"""
      }
      val expected = sessions.stock.sql(sql.mkString(" UNION ALL ")).collect().toSeq
      def actual = skiff.sql(s"SELECT * FROM $function(TABLE(long), 'day', 10, 8)")
      assertClose(expected, locally(actual))
      assertClose(expected, inTasks(actual))
    }
  }

  test("a task spills the rows of a window that is too long for the kernel") {
    val series = table(
      "series",
      """SELECT id AS day, 1e9 + sin(id) AS a, nullif(hash(id) % 9, 3) AS b,
        if(id = 10, 1e18, cos(id)) AS c FROM range(0, 13000, 1, 2)"""
    )
    sessions.withSettings("spark.sql.windowExec.buffer.spill.threshold" -> "5000") {
      assertClose(
        locally(Skiff.rollingCorr(series, "day", 4500, 20)),
        inTasks(Skiff.rollingCorr(series, "day", 4500, 20)))
      def some = Skiff.rollingCov(series, "day", 4500).filter("right = 'c' AND day > 4600")
      assertClose(locally(some), inTasks(some))
    }
  }

  test("tasks split the columns, and break ties as the local engine does") {
    def result = Skiff.rollingCorr(wide, "day", 6, 3)
    assert(onSpark(result.rdd.getNumPartitions) == 3)
    val expected = locally(result)
    assertClose(expected, inTasks(result))
    assertClose(
      expected,
      sessions.withSettings("spark.skiff.enabled" -> "false")(result.collect().toSeq))
  }

  test("a pushed filter keeps the rows that it would keep above") {
    def result(condition: String) = Skiff.rollingCorr(wide, "day", 6, 3).filter(condition)
    val conditions = Seq(
      "corr > 0.85",
      "-0.5 >= corr OR corr IS NULL",
      "abs(corr) < 0.1",
      "corr BETWEEN 0.9 AND 0.1 OR day = 3",
      "day > 12 AND day <> 14",
      "day IS NULL",
      "left = 's3' OR right = 's3'",
      "abs(corr) > 0.7 AND left LIKE 's1%' AND right IN ('s12', 's39') AND day >= 9"
    )
    for (condition <- conditions) {
      val expected = sessions.withSettings("spark.sql.optimizer.excludedRules" -> Pushdown) {
        locally(result(condition))
      }
      assert(expected.nonEmpty, condition)
      fires(Pushdown)(assert(locally(result(condition)) == expected, condition))
      if (condition == conditions.last) {
        assertClose(expected, inTasks(result(condition)))
      }
    }
  }

  test("a stream stays local however long it is, but what is kept must fit") {
    def result = Skiff.rollingCorr(
      skiff
        .range(3000)
        .select(col("id") +: (1 to 40).map(i => (col("id") % (i + 1)).as(s"s$i")): _*),
      "id",
      5)
    sessions.withSettings(
      "spark.skiff.local.maxBytes" -> "1m",
      "spark.skiff.memory.maxBytes" -> "16m") {
      assert(locally(result.groupBy().count()) == Seq(Row(3000L * 780)))
      assert(verdictsOf(result.filter("id < 200").collect()) == Seq("fallback/over_budget"))
    }
  }

  test("a result joins with itself, and is not taken to be as small as its input") {
    val result = Skiff.rollingCorr(long, "day", 5)
    val joined = result.join(result, Seq("day", "left", "right"))
    assert(joined.count() == 7500 && onSpark(joined.count()) == 7500)
    def size(frame: DataFrame) = frame.queryExecution.optimizedPlan.stats.sizeInBytes
    assert(size(Skiff.rollingCorr(wide, "day", 5)) > 20 * size(wide))
  }

  test("no rows") {
    def result = Skiff.rollingCorr(wide.filter("s0 > 100"), "day", 5)
    assert(locally(result).isEmpty && inTasks(result).isEmpty)
  }

  test("a frame gives the same values as matrices") {
    Using.resource(Skiff.frame(wide)) { frame =>
      val rows = frame.rollingCov("day", 6, 3).asScala.toSeq.flatMap { matrix =>
        for (i <- 0 until 40; j <- 0 until i) yield {
          val value = matrix.values()(i)(j)
          Row(
            frame.column("day").get(matrix.row),
            matrix.columns.get(j),
            matrix.columns.get(i),
            if (value.isNaN) null else value)
        }
      }
      assertClose(locally(Skiff.rollingCov(wide, "day", 6, 3)), rows)
      assert(
        intercept[IllegalArgumentException](frame.rollingCorr("day", 0)).getMessage
          .contains("window"))
    }
  }

  test("bad arguments are named before any work") {
    def refused(text: String)(call: => Any) =
      assert(verdictsOf {
        assert(intercept[IllegalArgumentException](call).getMessage.contains(text))
      }.isEmpty)
    val source = wide
    refused("at least 1")(Skiff.rollingCorr(source, "day", 0))
    refused("minPeriods")(Skiff.rollingCorr(source, "day", 5, 6))
    refused("no order column 'night'")(Skiff.rollingCorr(source, "night", 5))
    refused("ambiguous")(Skiff.rollingCorr(source.select("day", "day", "s0", "s1"), "day", 5))
    refused("two numeric")(Skiff.rollingCorr(source.select("day", "note", "s0"), "day", 5))
    refused("positional")(skiff.sql("SELECT * FROM rolling_corr('wide', 'day', 5)"))
    refused("constant integers")(skiff.sql("SELECT * FROM rolling_corr(TABLE(wide), 'day', 1.5)"))
    if (isAtLeast(V4_0))
      refused("PARTITION BY")(
        skiff.sql("SELECT * FROM rolling_cov(TABLE(wide) WITH SINGLE PARTITION, 'day', 5)"))
    val stock = sessions.stock.table("wide")
    assert(
      intercept[IllegalStateException](Skiff.rollingCorr(stock, "day", 5)).getMessage
        .contains("without Skiff"))
  }
}
