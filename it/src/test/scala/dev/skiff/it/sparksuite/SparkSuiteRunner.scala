package dev.skiff.it.sparksuite

import java.nio.file.{FileSystems, Files, Path, Paths}

import scala.util.Using

import org.apache.commons.io.FileUtils
import org.apache.commons.io.file.PathUtils
import org.apache.spark.sql.SQLQueryTestSuite
import org.scalatest.{Args, Reporter}
import org.scalatest.events.{TestFailed, TestSucceeded}

/** Runs Spark's SQLQueryTestSuite with Skiff on, and leaves its reports in the working folder. */
object SparkSuiteRunner {
  private val RequiredLocalShare = 0.99

  def main(arguments: Array[String]): Unit = Options.parse(arguments.toSeq) match {
    case Some(options) => sys.exit(if (run(options, Paths.get("").toAbsolutePath)) 0 else 1)
    case None =>
      Console.err.println("usage: bin/spark-suite [--thorough] [--stock] [regex for file names]")
      sys.exit(2)
  }

  private def run(options: Options, folder: Path): Boolean = {
    val home = folder.resolve("spark-home")
    unpackResources(home.resolve("sql/core/src/test/resources"))
    sys.props ++= Seq("spark.test.home" -> home.toString, "spark.testing" -> "true")

    val findings = new Findings
    val reporter: Reporter = {
      case test: TestSucceeded => println(f"${test.duration.sum / 1000.0}%6.1f s  ${test.testName}")
      case test: TestFailed => findings.aborted(test.testName, test.message)
      case _ =>
    }
    new GoldenFileSuite(options, findings).run(None, Args(reporter)).waitUntilCompleted()

    findings.write(folder)
    println(findings.summary)
    println(s"Details are in mismatches.txt and not-local.tsv, in $folder")
    val complete = options.filter.isEmpty && !options.stock
    if (complete) findings.unusedExclusions.foreach(unused => println(s"Not needed: $unused"))
    findings.passed && (!complete || findings.localShare >= RequiredLocalShare)
  }

  /** The suite lists and reads its inputs as files, so they cannot stay in the jar. */
  private def unpackResources(target: Path): Unit = {
    val jar = classOf[SQLQueryTestSuite].getProtectionDomain.getCodeSource.getLocation.toURI
    FileUtils.deleteDirectory(target.toFile)
    Using.resource(FileSystems.newFileSystem(Paths.get(jar))) { files =>
      for (name <- Seq("sql-tests/inputs", "sql-tests/results", "test-data/postgresql")) {
        PathUtils.copyDirectory(files.getPath(name), Files.createDirectories(target.resolve(name)))
      }
    }
  }
}
