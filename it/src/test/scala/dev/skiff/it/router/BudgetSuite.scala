package dev.skiff.it.router

import dev.skiff.it.fixture.{DataFiles, ParitySuite}
import org.apache.spark.SparkEnv

/** Queries that hold little, and must not be counted as if they held much. */
class BudgetSuite extends ParitySuite {
  private def fits(budget: String, sql: String): Unit =
    query(sql).setting("spark.skiff.memory.maxBytes", budget).onlyWithAnsi(true).runsLocally()

  private def alternating(length: Int) = s"if(id % 2 = 0, repeat('x', $length), 'y')"

  test("nulls beside one long string") {
    fits("32m", "SELECT repeat('x', if(id = 0, 100000, NULL)) FROM range(0, 2000, 1, 1)")
  }

  test("a set of values that repeat") {
    fits("32m", s"SELECT size(collect_set(${alternating(2000)})) FROM range(0, 50000, 1, 1)")
  }

  test("a list of computed values, which does hold much") {
    query(s"SELECT size(collect_list(${alternating(2000)})) FROM range(0, 20000, 1, 1)")
      .setting("spark.skiff.memory.maxBytes", "8m")
      .onlyWithAnsi(true)
      .fallsBack("over_budget")
  }

  test("the greatest of long strings that repeat") {
    fits("32m", s"SELECT length(max(${alternating(30000)})) FROM range(0, 4000, 1, 1)")
  }

  test("a shared part of a select list, in each of many splits") {
    val text = "repeat(string(id), 200)"
    fits("16m", s"SELECT max(reverse($text)), max(lower($text)) FROM range(0, 12000, 1, 40)")
  }

  test("a file that fits only a batch at a time") {
    val rows = "SELECT repeat(md5(string(id)), 16) s FROM range(0, 20000, 1, 1)"
    val folder = DataFiles.written(sessions.stock, rows)(identity)
    sessions.foreach(_.read.parquet(folder).createOrReplaceTempView("texts"))
    fits("8m", "SELECT sum(length(s)) FROM texts")
  }

  test("a result counts against spark.driver.maxResultSize, unless that is zero or less") {
    val key = "spark.driver.maxResultSize"
    // Spark's own tasks send these rows compressed, and so stay under the limit.
    val rows = query("SELECT repeat('x', 1000) || id FROM range(0, 2000, 1, 1)").onlyWithAnsi(true)
    def limited(size: String) = {
      SparkEnv.get.conf.set(key, size)
      rows
    }
    try {
      Seq("0", "-1", "4m").foreach(limited(_).runsLocally())
      limited("1m").fallsBack("over_budget")
    } finally SparkEnv.get.conf.remove(key)
  }
}
