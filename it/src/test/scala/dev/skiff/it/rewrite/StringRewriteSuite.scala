package dev.skiff.it.rewrite

import dev.skiff.internal.spark.version.SparkRelease.V4_0
import dev.skiff.it.fixture.{Printed, Sessions}

class StringRewriteSuite extends RewriteSuite {
  private val Split = "ReplaceSplitWithField"
  private val Regex = "ReplaceRegexWithText"

  private lazy val texts = {
    val folder = Sessions.newFolder().resolve("texts").toString
    sessions.stock
      .sql("""SELECT explode(array('a,b,c', 'a,,', '', ',', NULL, 'x:::y', 'é(😀)ab', 'ab', 'ab\n',
        'ab\r\n', concat('xab', string(X'E280A8')), 'one, two, and a third field that is longer than a word, ab',
        string(X'61FF2CC32C6162'), string(X'6162E282'))) AS s""")
      .write
      .parquet(folder)
    s"parquet.`$folder`"
  }

  /** In hex, since collecting a string would repair its invalid bytes. */
  private def select(columns: String*) =
    query(s"SELECT ${columns.map(c => s"hex(string($c))").mkString(", ")} FROM $texts").ordered

  test("fields that are empty, missing, last or invalid") {
    rewritesInEveryMode(
      Split,
      select(
        "split(s, ',')[0]",
        "get(split(s, ','), 1)",
        "try_element_at(split(s, ','), 3)",
        "get(split(s, ',', 2), 1)",
        "element_at(split(s, '::'), -1)",
        """get(split(get(split(s, r'\('), 1), '[)]'), 0)"""
      )
    )
  }

  test("a missing field is an error in ANSI mode") {
    fires(Split)(select("split(s, ',')[1]").failsUnderAnsi("INVALID_ARRAY_INDEX"))
    fires(Split)(select("element_at(split(s, ','), 2)").failsUnderAnsi("INDEX_IN_ELEMENT_AT"))
  }

  test("a later condition does not shield a missing field") {
    val condition = "split(s, ',')[1] IS NOT NULL AND instr(s, ',') > 0"
    fires(Split)(
      query(s"SELECT length(s) FROM $texts WHERE $condition").failsUnderAnsi("INVALID_ARRAY_INDEX"))
  }

  test("several fields of a split column") {
    rewrites(
      Split,
      query("""SELECT p[0], get(p, 1), id FROM (SELECT split(buyer, '-') p, id FROM sales)
        WHERE id % 50 = 0""").ordered)
  }

  test("anchors, final line breaks and invalid bytes") {
    rewritesInEveryMode(
      Regex,
      select(
        "s RLIKE 'ab'",
        "s RLIKE '^ab'",
        "s RLIKE 'ab$'",
        "s RLIKE '^ab$'",
        "regexp_replace(s, ',', '')",
        "regexp_replace(s, '::', '\"*/é')"))
  }

  since(V4_0)("explain names the rewrites") {
    val lines = Printed.by(skiff.sql("SELECT status RLIKE 'e' FROM orders").explain("extended"))
    assert(lines.exists(_.contains(s"rewrites: $Regex")))
  }
}
