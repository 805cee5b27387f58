package dev.skiff.it.soak

import dev.skiff.bench.soak.CancelTrial
import dev.skiff.bench.soak.Samples
import java.time.Duration

import java.util.concurrent.CountDownLatch
import dev.skiff.it.fixture.DataFiles
import scala.jdk.CollectionConverters._
import scala.util.Using

import dev.skiff.it.fixture.ParitySuite
import dev.skiff.bench.soak.Scheduler
import dev.skiff.bench.soak.WatchedFileSystem
import dev.skiff.bench.race
import dev.skiff.bench.soak.CancelTrial.{Shape, Way}
import dev.skiff.bench.soak.RunningQuery
import dev.skiff.bench.soak.RunningQuery.{isCancellation, NAME}
import org.apache.spark.SparkException
import org.apache.spark.sql.SparkSession
import dev.skiff.internal.spark.version.SparkRelease.V4_0
import org.apache.commons.lang3.reflect.MethodUtils.invokeMethod

class CancellationSuite extends ParitySuite {
  private lazy val trial = new CancelTrial(new race.Sessions(sessions.stock, skiff))

  private def context = skiff.sparkContext

  private def interruptAll(spark: SparkSession) =
    invokeMethod(spark, "interruptAll").asInstanceOf[Seq[String]]

  for (shape <- Seq(Shape.KERNELS, Shape.HANGING_UDF, Shape.HANGING_STORE)) {
    test(s"every way to cancel stops $shape, with no fallback") {
      trial.problems.clear()
      Way.available.asScala.foreach(trial.millisToStop(shape, _, Duration.ZERO))
      assert(trial.problems.asScala == Nil)
    }
  }

  test("other groups, tags and sessions leave a query alone") {
    val query = trial.start(Shape.HANGING_UDF)
    Using.resource(query) { _ =>
      context.cancelJobGroup(NAME + "s")
      context.cancelJobsWithTag(NAME.init)
      if (isAtLeast(V4_0)) assert(interruptAll(skiff.newSession()).isEmpty)
    }
    assert(query.outcome().toString == "[[0], [1], [2], [3]]")
  }

  since(V4_0)("interruptAll reports the query, and a reason reaches the error") {
    Using.resource(trial.start(Shape.HANGING_UDF)) { query =>
      assert(interruptAll(skiff).size == 1)
      assert(isCancellation(query.outcome()))
    }
    Using.resource(trial.start(Shape.KERNELS)) { query =>
      invokeMethod(context, "cancelJobGroup", NAME, "for lunch")
      assert(query.outcome().toString.contains("for lunch"))
    }
  }

  test("interruptOnCancel interrupts the user's code") {
    context.setInterruptOnCancel(true)
    val running =
      try trial.start(Shape.HANGING_UDF)
      finally context.setLocalProperty("spark.job.interruptOnCancel", null)
    Using.resource(running) { query =>
      context.cancelJobGroup(NAME)
      assert(query.seesInterrupt())
      assert(isCancellation(query.outcome()))
    }
  }

  since(V4_0)("cancelJobGroupAndFutureJobs stops a query that starts later") {
    invokeMethod(context, "cancelJobGroupAndFutureJobs", "for good")
    context.setJobGroup("for good", "")
    val verdicts = verdictsOf {
      try assert(isCancellation(intercept[SparkException](skiff.range(9).collect())))
      finally context.clearJobGroup()
    }
    assert(verdicts == Seq("local"))
  }

  for (multiLine <- Seq(false, true)) {
    since(V4_0)(s"schema inference stops too, and starts no job, with multiLine $multiLine") {
      val file = Samples.csv(sessions.stock, 0).toString
      val reader = skiff.read
        .options(WatchedFileSystem.OPTIONS)
        .option("inferSchema", true)
        .option("multiLine", multiLine)
      val jobs = Scheduler.jobsSubmitted(context)
      val query = RunningQuery.hanging(skiff, () => reader.csv(file))
      Using.resource(query)(_ => context.cancelJobGroup(NAME))
      assert(isCancellation(query.outcome()))
      assert(Scheduler.jobsSubmitted(context) == jobs)
    }
  }

  test("a store that never answers the driver is left at the time limit") {
    val path = s"mock:${DataFiles.saved("stuck.csv", "1\n2\n")}"
    val answer = new CountDownLatch(1)
    def hold(): Unit = if (Thread.currentThread.getName == "skiff-worker") answer.await()
    val rows = frame(_.read.options(WatchedFileSystem.OPTIONS).schema("n INT").csv(path))
      .setting("spark.skiff.local.maxTime", "200ms")
      .onlyWithAnsi(true)
    try WatchedFileSystem.watching((_, _) => hold(), () => rows.fallsBack("over_budget"))
    finally answer.countDown()
  }
}
