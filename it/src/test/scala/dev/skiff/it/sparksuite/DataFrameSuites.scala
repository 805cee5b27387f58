package dev.skiff.it.sparksuite

import dev.skiff.internal.history.Tally
import dev.skiff.internal.spark.state.ApplicationScope
import java.nio.file.{Files, Paths}
import org.apache.spark.ShuffleSuite
import org.scalatest.events.{TestFailed, TestStarting, TestSucceeded}
import org.scalatest.{Args, DynaTags, Filter, Reporter, Suite}
import scala.collection.mutable
import scala.jdk.CollectionConverters._
import scala.util.Try
import scala.util.matching.Regex

/** Runs Spark's own suites of DataFrames, files, writes, caches, streams and shuffles with Skiff on. */
object DataFrameSuites {
  private final case class Excuse(suite: String, reason: String, test: Regex)

  private val excuses = ListFile.exclusions("dataframe-exclusions.txt")((suite, reason, test) =>
    Excuse(suite, reason, test.r))

  private val shares = mutable.Map[String, Long]().withDefaultValue(0L)
  private val failures = mutable.Buffer[String]()
  private var passed, excluded = 0

  def main(arguments: Array[String]): Unit = {
    val filter = arguments.headOption.getOrElse("").r
    sys.props ++= Seq(
      "spark.testing" -> "true",
      // Suites look for PySpark there, and without one cancel their tests of Python UDFs.
      "spark.test.home" -> ".",
      "spark.sql.extensions" -> "dev.skiff.SkiffExtensions",
      "spark.plugins" -> "dev.skiff.SkiffPlugin",
      "spark.skiff.strict" -> "true",
      "spark.skiff.planning.check" -> "true",
      "spark.skiff.think.enabled" -> "false",
      "spark.sql.planChangeValidation" -> "false",
      "spark.sql.artifact.isolation.enabled" -> "false",
      "spark.ui.enabled" -> "false"
    )
    val report = Paths.get("failures.txt").toAbsolutePath
    for {
      (list, engine) <- Seq("dataframe-suites.txt" -> true, "shuffle-suites.txt" -> false)
      name <- ListFile.lines(list) if filter.findFirstIn(name).nonEmpty
    } {
      sys.props("spark.skiff.local.enabled") = engine.toString
      // A release need not have every suite.
      Try(Class.forName(if (name.startsWith("org.")) name else s"org.apache.spark.sql.$name"))
        .fold(_ => println(s"not in this release: $name"), run)
      // A later suite may end the JVM.
      Files.write(report, failures.asJava)
    }
    shares -= "no_job"
    println(s"$passed passed, $excluded excluded, ${failures.size} failed: see $report")
    println(
      f"${100.0 * shares("local") / shares.values.sum.max(1)}%.1f%% of the queries ran locally")
    for ((code, count) <- shares.toSeq.sortBy(-_._2)) println(f"$count%7d  $code")
    sys.exit(if (passed > 0 && failures.isEmpty) 0 else 1)
  }

  private def run(kind: Class[_]): Unit = {
    def suite() = kind.getConstructor().newInstance().asInstanceOf[Suite] match {
      // Its settings ignore the system's properties.
      case shuffles: ShuffleSuite =>
        shuffles.conf.set("spark.plugins", sys.props("spark.plugins"))
        shuffles
      case other => other
    }
    val (started, name, first) = (System.nanoTime(), kind.getSimpleName, suite())
    val skipped = mutable.Set[String]() ++= first.testNames.filter(test =>
      excuses.exists(each => each.suite == name && each.test.findFirstIn(test).nonEmpty))
    excluded += skipped.size
    var finished = runRest(first, skipped)
    while (!finished) finished = runRest(suite(), skipped)
    println(f"${(System.nanoTime() - started) / 1e9}%6.1f s  $name")
  }

  /**
   * Adds each test that starts to `skipped`. Returns false if one has ended the suite for want of a
   * helper: Spark 4.3.0 runs with those of 4.2.0.
   */
  private def runRest(suite: Suite, skipped: mutable.Set[String]): Boolean = {
    val (name, before) = (suite.getClass.getSimpleName, skipped.size)
    val reporter: Reporter = event => {
      event match {
        case test: TestStarting => skipped += test.testName
        case _: TestSucceeded => passed += 1
        case test: TestFailed => failures += s"=== $name: ${test.testName}\n${test.message}\n"
        case _ =>
      }
      ApplicationScope.active().ifPresent { application =>
        Tally.of(application).take().shares.forEach((code, share) => shares(code) += share.queries)
      }
    }
    val tags = DynaTags(Map.empty, Map(suite.suiteId -> skipped.map(_ -> Set("excluded")).toMap))
    val filter = Filter(tagsToExclude = Set("excluded", "org.scalatest.Ignore"), dynaTags = tags)
    try {
      Try(suite.run(None, Args(reporter, filter = filter)).waitUntilCompleted()).failed
        .foreach(error => failures += s"=== $name\n$error\n")
      true
    } catch {
      case missing: NoClassDefFoundError
          if missing.getMessage.contains("TestUtils") && skipped.size > before =>
        println(s"a test of $name is left out, as this release lacks ${missing.getMessage}")
        excluded += 1
        false
    }
  }
}
