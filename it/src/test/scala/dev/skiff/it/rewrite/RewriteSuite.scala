package dev.skiff.it.rewrite

import org.scalactic.source.Position

import dev.skiff.it.fixture.{History, ParitySuite, Query}

/** The base of the suites that compare rewritten queries with stock Spark. */
abstract class RewriteSuite extends ParitySuite {

  /** Joins copies of a text in which `#` stands for 0, 1, 2 and so on. */
  protected def repeat(count: Int, separator: String, text: String): String =
    (0 until count).map(i => text.replace("#", i.toString)).mkString(separator)

  /** The rewrite fires, and the answer is Spark's in the local engine and in Spark's operators. */
  protected def rewrites(name: String, query: Query)(implicit position: Position): Unit = {
    fires(name)(query.onlyWithAnsi(true).runsLocally())
    fires(name)(onSpark(query).runsOnSpark("disabled"))
  }

  /** As [[rewrites]], and also with Spark's code generation off. */
  protected def rewritesInEveryMode(name: String, query: Query)(implicit
      position: Position): Unit = {
    rewrites(name, query)
    for ((key, off) <- Seq("wholeStage" -> "false", "factoryMode" -> "NO_CODEGEN")) {
      fires(name)(onSpark(query).setting(s"spark.sql.codegen.$key", off).runsOnSpark("disabled"))
    }
  }

  /** Generated code that does not compile is an error here, and not quietly interpreted. */
  private def onSpark(query: Query): Query = query
    .onlyWithAnsi(true)
    .setting("spark.skiff.local.enabled", "false")
    .setting("spark.sql.codegen.fallback", "false")
    .setting("spark.sql.codegen.factoryMode", "CODEGEN_ONLY")

  /** The rewrite fires in every query of the body. */
  protected def fires(name: String)(body: => Unit)(implicit position: Position): Unit = {
    val (_, entries) = History.addedBy(skiff)(body)
    assert(entries.nonEmpty && entries.forall(_.rewrites.contains(name)), entries.distinct)
  }
}
