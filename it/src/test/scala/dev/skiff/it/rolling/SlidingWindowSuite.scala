package dev.skiff.it.rolling

import org.apache.spark.SparkThrowable

import dev.skiff.internal.spark.version.SparkRelease.V4_0
import dev.skiff.internal.spark.version.SparkRelease.V4_3
import dev.skiff.it.fixture.History
import dev.skiff.it.rewrite.RewriteSuite

class SlidingWindowSuite extends RewriteSuite {
  private val Name = "SlideWindowAggregates"
  private val LocalEngine = "spark.skiff.local.enabled"

  private def moments(x: String, y: String) =
    Seq(
      s"sum($x)",
      s"avg($x)",
      s"var_samp($x)",
      s"stddev_pop($x)",
      s"covar_samp($x, $y)",
      s"covar_pop($y, $x)",
      s"corr($x, $y)")

  private def select(calls: Seq[String], table: String, window: String) =
    s"SELECT id, ${calls.map(_ + " OVER w").mkString(", ")} FROM $table WINDOW w AS ($window)"

  for (window <- Seq(
      "PARTITION BY status ORDER BY id ROWS BETWEEN 40 PRECEDING AND 3 PRECEDING",
      "PARTITION BY status ORDER BY id ROWS BETWEEN 2 FOLLOWING AND UNBOUNDED FOLLOWING",
      "PARTITION BY id % 2 ORDER BY quantity DESC NULLS FIRST RANGE BETWEEN 1 FOLLOWING AND 2 FOLLOWING",
      "PARTITION BY upper(status) COLLATE UTF8_LCASE ORDER BY score RANGE 500 PRECEDING",
      "ORDER BY total DESC RANGE BETWEEN 20.5 PRECEDING AND 1 PRECEDING",
      "ORDER BY timestamp(day) RANGE BETWEEN INTERVAL 1 MONTH PRECEDING AND CURRENT ROW"
    ) if isAtLeast(V4_0) || !window.contains("COLLATE")) {
    test(s"the last bit matches: $window") {
      val calls = Seq(
        "count(score, quantity)",
        "sum(quantity)",
        "sum(total)",
        "avg(total * total)",
        "min(status)",
        "max(score)",
        "avg(score)",
        "stddev(score)",
        "covar_samp(score, id)"
      )
      rewrites(Name, query(select(calls, "orders", window)))
    }
  }

  test("beside other calls and frames, with and without generated code") {
    rewritesInEveryMode(
      Name,
      query("""SELECT id, row_number() OVER (ORDER BY id), lag(id) OVER (ORDER BY id),
          first(span) OVER (ORDER BY id ROWS 5 PRECEDING), sum(span) OVER w,
          avg(span) OVER w, sum(months) OVER w, avg(months) OVER w, max(point) OVER w,
          min(items) OVER (ORDER BY id RANGE BETWEEN 1 PRECEDING AND 9 FOLLOWING)
        FROM nested WINDOW w AS (ORDER BY id ROWS 11 PRECEDING)""")
    )
  }

  test("awkward values, and ends that wrap around") {
    val calls = moments("double_a", "float_b") ++ Seq(
      "sum(bigint_a)",
      "min(double_b)",
      "max(float_a)",
      "sum(CAST(bigint_b AS DECIMAL(38, 0)) * 10000000000000000000)")
    for (window <- Seq(
        "ORDER BY id ROWS 9 PRECEDING",
        "ORDER BY int_a RANGE BETWEEN 2 PRECEDING AND 2 FOLLOWING")) {
      val legacy = query(select(calls, "edges", window)).onlyWithAnsi(false)
      legacy.runsLocally()
      fires(Name)(legacy.setting(LocalEngine, "false").runsOnSpark("disabled"))
    }
  }

  private def failsOnBothRoutes(sql: String, condition: String): Unit = {
    query(sql).failsUnderAnsi(condition)
    sessions.withSettings(LocalEngine -> "false", "spark.sql.ansi.enabled" -> "true") {
      val (error, entries) =
        History.addedBy(skiff)(taskError[Exception with SparkThrowable](skiff.sql(sql).collect()))
      assert(error.getCondition.startsWith(condition))
      assert(entries.map(_.verdict) == Seq("spark/disabled"))
    }
  }

  for ((call, condition) <- Seq(
      "sum(if(id % 3 = 2, -1, 1) * if(id BETWEEN 30 AND 32, 9000000000000000000, 1))" ->
        "ARITHMETIC_OVERFLOW",
      "sum(CAST(9e37 AS DECIMAL(38, 0)))" -> "NUMERIC_VALUE_OUT_OF_RANGE",
      "corr(id * 1e-100, id * 1e-100)" -> "DIVIDE_BY_ZERO"
    )) {
    test(s"$condition is Spark's") {
      val sql = select(Seq(call), "orders", "ORDER BY id ROWS 20 PRECEDING")
      failsOnBothRoutes(sql, condition)
    }
  }

  test("a correlation with a constant") {
    val calls = Seq(
      "corr(id, least(id, 100))",
      "corr(if(id % 50 = 0, double('NaN'), id), 7)",
      "corr(7, if(id % 50 = 0, double('Infinity'), id))")
    val sql = select(calls, "orders", "ORDER BY id ROWS 20 PRECEDING")
    if (isAtLeast(V4_3)) rewrites(Name, query(sql)) else failsOnBothRoutes(sql, "DIVIDE_BY_ZERO")
  }

  test("large values that never overflow in Spark's order, and try_sum of those that do") {
    val calls = Seq(
      "sum(if(id % 2 = 0, -1, 1) * 9000000000000000000)",
      "try_sum(if(id % 30 < 2, 9000000000000000000, id))")
    rewrites(Name, query(select(calls, "orders", "ORDER BY id ROWS 20 PRECEDING")))
  }

  private def series(x: String) =
    s"(SELECT id, $x AS x, nullif(hash(id, 2) % 50, 7) / 7D AS y FROM range(0, 6000, 1, 1))"

  private def matchesOnBothRoutes(sql: String): Unit = {
    val legacy = query(sql).onlyWithAnsi(false)
    legacy.runsLocally()
    fires(Name)(legacy.setting(LocalEngine, "false").runsOnSpark("disabled"))
  }

  for (frame <- Seq(
      "ORDER BY id ROWS 99 PRECEDING",
      "ORDER BY id ROWS BETWEEN 200 PRECEDING AND 30 FOLLOWING",
      "PARTITION BY id % 31 ORDER BY id ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING",
      "ORDER BY id * id div 9000 RANGE BETWEEN 9 PRECEDING AND 8 PRECEDING"
    )) {
    test(s"many blocks of NaN, infinities, huge values and constant stretches: $frame") {
      val x = """CASE WHEN id = 3000 THEN double('NaN') WHEN id IN (3250, 3500) THEN double('inf')
        WHEN id = 3520 THEN double('-inf') WHEN id = 3700 THEN 1e30 WHEN id = 3900 THEN 1e200
        WHEN id BETWEEN 4100 AND 4103 THEN if(id < 4102, 1e308, -1e308)
        WHEN id BETWEEN 4300 AND 4600 THEN 0.1D WHEN id BETWEEN 4800 AND 5000 THEN NULL
        ELSE hash(id) / 1e9 END"""
      val calls = moments("x", "y") ++ Seq("sum(float(y))", "stddev(1e9 + y / 1e3)")
      matchesOnBothRoutes(select(calls, series(x), frame))
    }
  }

  test("averages of integers on both sides of what a double holds exactly") {
    val calls = Seq("avg(x)", "avg(id)", "sum(-0.0D * id)", "sum(if(id % 200 = 0, 0.1D, id))")
    val x = "shiftleft(bigint(hash(id)), int(id div 180)) + 1"
    matchesOnBothRoutes(select(calls, series(x), "ORDER BY id ROWS 29 PRECEDING"))
  }

  test("a threshold on sums of prices") {
    rewrites(
      Name,
      query("""SELECT count(*) FROM (SELECT sum(v) OVER (ORDER BY id ROWS 29 PRECEDING) s
        FROM (SELECT id, (id * 7919 % 1000) / 100.0d v FROM range(0, 20000, 1, 1)))
        WHERE s >= 150.05d""")
    )
  }

  private def inTasks(sql: String) = query(sql).onlyWithAnsi(true).setting(LocalEngine, "false")

  test("a task does not fail on a row that the limit never reaches") {
    val call = "sum(if(id > 40, 9000000000000000000, id))"
    val sql = select(Seq(call), "range(0, 100, 1, 1)", "ORDER BY id ROWS 20 PRECEDING")
    fires(Name)(inTasks(s"$sql LIMIT 41").runsOnSpark("disabled"))
  }

  test("a task reads frames from rows that it has spilled") {
    val sql = select(moments("score", "id"), "orders", "ORDER BY id RANGE 40 PRECEDING")
    fires(Name)(
      inTasks(sql)
        .setting("spark.sql.windowExec.buffer.in.memory.threshold", "16")
        .setting("spark.sql.windowExec.buffer.spill.threshold", "100")
        .runsOnSpark("disabled"))
  }
}
