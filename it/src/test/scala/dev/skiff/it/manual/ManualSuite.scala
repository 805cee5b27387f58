package dev.skiff.it.manual

import java.nio.file.{Files, Path}
import java.util.Locale

import dev.skiff.internal.spark.version.SparkRelease
import scala.collection.mutable
import scala.jdk.CollectionConverters._
import scala.util.Using

import org.apache.spark.sql.SparkSession

import dev.skiff.Skiff
import dev.skiff.it.fixture.{ParitySuite, Printed}

/** The manual's tables, links and JVM examples. The Python tests run its Python and SQL. */
class ManualSuite extends ParitySuite {
  override protected def sample: Set[String] = testNames

  private val pages = Checkout.pages().asScala.map(page => page -> Checkout.read(page)).toMap
  private lazy val df = skiff.sql("SELECT id div 3 AS key FROM range(7)")

  private def name(page: Path) = Checkout.ROOT.relativize(page).toString

  private def prose(text: String) = text.replaceAll("(?s)```.*?```", "")

  private def anchors(text: String) = "(?m)^#+ (.*)".r
    .findAllMatchIn(prose(text))
    .map(_.group(1).toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
    .toSet

  private def assertShowsRuns(example: => Unit) = {
    val shown = Printed.by(assert(verdictsOf(example).distinct == Seq("local")))
    val rows = shown.map(_.replace(" ", "")).filter(_.matches("\\|\\d.*"))
    assert(rows.sorted == Seq("|1|3|", "|2|2|", "|3|2|"))
  }

  test("the generated tables are up to date") {
    assume(SparkRelease.running == SparkRelease.V4_1, "They describe the Spark of the build.")
    val tables = new GeneratedTables(skiff)
    val placed = pages.values.flatMap(GeneratedTables.namesIn(_).toList.asScala)
    assert(placed.toSeq.sorted == tables.names().asScala.toSeq.sorted)
    val stale = pages.collect { case (page, text) if tables.fill(text) != text => name(page) }
    assert(stale.isEmpty, "Run bin/doc-tables.")
  }

  test("every link leads to a file and a heading") {
    val broken = for {
      (page, text) <- pages.toSeq
      link <- """\]\(([^):#]*)(?:#([^)]*))?\)""".r.findAllMatchIn(prose(text))
      target = if (link.group(1).isEmpty) page else page.resolveSibling(link.group(1)).normalize()
      if !Files.exists(target) || !Option(link.group(2)).forall(anchors(pages(target))(_))
    } yield name(page) + link.matched
    assert(broken.isEmpty)
  }

  test("the README lists every page") {
    val readme = pages(Checkout.ROOT.resolve("README.md"))
    val unlisted = pages.keys.map(name).filterNot(page => readme.contains(s"]($page)"))
    assert(unlisted.toSet == Set("README.md"))
  }

  test("every Java and Scala example is code that a test runs") {
    def bare(code: String) = code.replaceAll("\\s", "")
    val tested = for {
      folder <- Seq(
        "it/src/test",
        "bench/src",
        "catalyst-rules/src/test",
        "local-engine/src/test",
        "examples")
      ending <- Seq(".java", ".scala")
      file <- Checkout.files(folder, ending).asScala
    } yield bare(Checkout.read(file))
    val examples = pages.values.toSeq
      .flatMap("(?s)```(?:java|scala)\n(.*?)```".r.findAllMatchIn(_).map(_.group(1)))
    assert(examples.nonEmpty)
    assert(examples.filterNot(example => tested.exists(_.contains(bare(example)))).isEmpty)
  }

  sameRows("a grouped sum", "SELECT region, sum(price) FROM sales GROUP BY region")

  test("overflow") {
    query("SELECT int_a + int_b FROM edges").ordered.failsUnderAnsi("ARITHMETIC_OVERFLOW")
  }

  test("a running count, in Java")(assertShowsRuns(JavaExamples.runningCount(df)))

  test("a running count, in Scala") {
    assertShowsRuns {
      Using.resource(Skiff.frame(df)) { frame =>
        val key = frame.longColumn("key")
        val run = frame.addIntColumn("run")
        for (i <- 0 until frame.size)
          run(i) = if (i > 0 && key(i) == key(i - 1)) run(i - 1) + 1 else 1
        frame.toDataFrame().groupBy("run").count().show()
      }
    }
  }

  test("dense matrices, in Java") {
    val plotted = mutable.Map[Int, Double]()
    Using.resource(Skiff.frame(skiff.sql("SELECT id day, id up, -id down FROM range(31)"))) {
      JavaExamples.matrices(_, (row, values) => plotted(row) = values(0)(1))
    }
    assert(plotted.size == 31 && plotted(28).isNaN && math.abs(plotted(30) + 1) < 1e-12)
  }

  test("a session with the extension") {
    assert(skiff.sparkContext.isLocal) // The example joins the running application.
    val before = SparkSession.getDefaultSession
    SparkSession.clearActiveSession()
    SparkSession.clearDefaultSession()
    try {
      val spark =
        SparkSession.builder().withExtensions(new dev.skiff.SkiffExtensions()).getOrCreate()
      spark.conf.set("spark.skiff.think.enabled", false)
      assert(spark.range(5).count() == 5)
      assert(spark.sql("SELECT route FROM skiff_history()").head().getString(0) == "local")
    } finally {
      SparkSession.clearActiveSession()
      SparkSession.setDefaultSession(before.orNull)
    }
  }
}
