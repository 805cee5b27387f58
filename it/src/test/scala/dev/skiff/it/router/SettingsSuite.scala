package dev.skiff.it.router

import dev.skiff.it.fixture.{History, Jobs, ParitySuite, Sessions}
import org.apache.spark.sql.catalyst.plans.logical.ReturnAnswer

class SettingsSuite extends ParitySuite {
  private val sql = "SELECT count(*) FROM orders WHERE quantity > 3"

  test("spark.skiff.enabled=false gives plain Spark and records nothing") {
    val verdicts = verdictsOf {
      sessions.withSettings("spark.skiff.enabled" -> "false") {
        val (rows, jobs) = Jobs.startedBy(skiff)(skiff.sql(sql).collect().toSeq)
        assert(rows == sessions.stock.sql(sql).collect().toSeq)
        assert(jobs > 0)
      }
    }
    assert(verdicts.isEmpty)
    query(sql).runsLocally()
  }

  test("spark.skiff.rules.enabled=false leaves the engine on") {
    query(sql).setting("spark.skiff.rules.enabled", "false").runsLocally()
  }

  test("SET changes one session only") {
    val other = Sessions.fresh().skiff
    other.sql("SET spark.skiff.local.enabled=false")
    assert(Jobs.startedBy(other)(other.sql(sql).collect())._2 > 0)
    query(sql).runsLocally()
  }

  for ((key, value, expected) <- Seq(
      ("spark.skiff.enabled", "maybe", "true"),
      ("spark.skiff.local.enabled", "1", "true"),
      ("spark.skiff.strict", "", "true"),
      ("spark.skiff.think.enabled", "later", "false"),
      ("spark.skiff.local.maxBytes", "lots", "64m"),
      ("spark.skiff.local.maxBytes", "-5m", "64m"),
      ("spark.skiff.memory.maxBytes", "1.5 gigs", "64m")
    )) {
    test(s"'$value' for $key is an error that says what the setting takes") {
      val spark = Sessions.fresh().skiff
      spark.conf.set("spark.skiff.strict", "false")
      val error = intercept[Exception] {
        spark.conf.set(key, value)
        spark.sql(sql).collect()
      }
      assert(error.getMessage.contains(key) && error.getMessage.contains(expected))
    }
  }

  test("a bad value can be put right with SET") {
    val spark = Sessions.fresh().skiff
    intercept[Exception] {
      spark.sql("SET spark.skiff.local.maxBytes=lots").collect()
      spark.sql(sql).collect()
    }
    spark.sql("SET spark.skiff.local.maxBytes=8m").collect()
    assert(Jobs.startedBy(spark)(spark.sql(sql).collect())._2 == 0)
  }

  test("a reach that is switched off leaves plain Spark, and says so") {
    for (reach <- Seq("caller", "query_phases", "driver_tasks")) {
      query("SELECT count(*) FROM orders")
        .setting("spark.skiff.reaches.disabled", reach)
        .runsOnSpark("unrecognised")
    }
    sessions.withSettings("spark.skiff.reaches.disabled" -> "late_rules, scheduler_queue") {
      val entries = History
        .addedBy(skiff)(skiff.sql("SELECT status RLIKE 'e' FROM orders").collect())
        ._2
      assert(entries.map(entry => (entry.verdict, entry.rewrites)) == Seq(("local", Nil)))
    }
    sessions.withSettings("spark.skiff.reaches.disabled" -> "stack") {
      assert(
        intercept[IllegalArgumentException](skiff.range(3).collect()).getMessage
          .contains("some of [caller, "))
    }
  }

  test("a plan that unknown code asks for runs on Spark, with a row in the history") {
    val plan = skiff.range(3).queryExecution.optimizedPlan
    val planner = skiff.sessionState.planner
    assert(
      verdictsOf(Sessions.activate(skiff)(_ => planner.plan(ReturnAnswer(plan)).next())) == Seq(
        "spark/unrecognised"))
  }
}
