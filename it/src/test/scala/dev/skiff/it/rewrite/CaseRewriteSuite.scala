package dev.skiff.it.rewrite

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.functions.{col, expr, when}

import dev.skiff.it.fixture.{CountedUdf, EdgeValues}

class CaseRewriteSuite extends RewriteSuite {
  test("a subject that can fail is still computed where its CASE is not reached") {
    query(s"""SELECT if(id <> 3, CASE q ${repeat(9, " ", "WHEN # THEN 3 * #")} END, -1)
      FROM (SELECT 10 div (id - 3) q, id FROM orders)""")
      .setting("spark.skiff.local.enabled", "false")
      .via(rows => Seq(scala.util.Try(rows.collect()).isFailure))
      .runsOnSpark("disabled")
  }

  test("a UDF in the subject is called for each WHEN") {
    def calls(spark: SparkSession) = {
      val counted = new CountedUdf(spark)
      val subject = counted(col("id"))
      val label =
        (1 until 30).foldLeft(when(subject === 0, 0))((all, i) => all.when(subject === i, i))
      val listed = (0 until 3).map(i => subject.isin(10 * i until 10 * i + 10: _*)).reduce(_ || _)
      spark.range(0, 50, 1, 1).where(listed).select(label).collect()
      counted.calls
    }
    sessions.withSettings("spark.skiff.local.enabled" -> "false") {
      assert(calls(skiff) == calls(sessions.stock))
    }
  }

  test("na.replace in a loop, on a bigint") {
    rewrites(
      "CollapseReplacementChain",
      frame { spark =>
        (0 until 6).foldLeft(spark.table("orders").selectExpr("bigint(id) AS n")) { (rows, i) =>
          rows.na.replace("n", Map(i.toDouble -> (i + 2.0)))
        }
      }.ordered
    )
  }
  private val Lookup = "ReplaceCaseWithLookup"
  private val Search = "ReplaceCaseWithSearch"

  private val ordered = (EdgeValues.numbers ++ EdgeValues.times).filter(_.name != "decimal38")

  /** Selects a CASE for each type. `test` makes a WHEN of a column and the index of a value. */
  private def overEdges(types: Seq[EdgeValues])(test: (String, EdgeValues, Int) => String) = {
    val columns = types.map { edge =>
      val whens = edge.values.indices.map(i => s"WHEN ${test(s"${edge.name}_a", edge, i)} THEN $i")
      s"CASE ${whens.mkString(" ")} END"
    }
    query(s"SELECT ${columns.mkString(", ")} FROM edges").ordered
  }

  test("keys of every type, with both zeros, NaN and the extremes") {
    rewritesInEveryMode(
      Lookup,
      overEdges(ordered :+ EdgeValues.strings)((column, edge, i) =>
        s"$column = ${edge.literal(i)}"))
  }

  for (operator <- Seq("<", "<=", ">", ">=")) {
    test(s"bounds of every type by $operator, from either side") {
      rewrites(
        Search,
        overEdges(ordered) { (column, edge, i) =>
          val bound = edge.literal((i + 1) % edge.values.size)
          if (i % 2 == 0) s"$column $operator $bound" else s"$bound $operator $column"
        }
      )
    }
  }

  test("ranges that overlap, are empty or are single values") {
    rewritesInEveryMode(
      Search,
      overEdges(ordered) { (column, edge, i) =>
        s"$column BETWEEN ${edge.literal(i)} AND ${edge.literal(i * 3 % edge.values.size)}"
      })
  }

  test("duplicate keys, null keys, null results and computed results") {
    rewritesInEveryMode(
      Lookup,
      query(s"""SELECT CASE WHEN status = 'lost' THEN 'first' WHEN customer = 3 THEN NULL
        WHEN customer = NULL THEN 'never' WHEN customer IN (30, NULL) THEN regexp_extract(status, r'\\w', 0)
        ${repeat(9, " ", "WHEN customer = # THEN '#'")}
        WHEN customer IS NULL THEN 'nobody' WHEN customer <=> 20 THEN string(rand(1))
        WHEN total > 300 THEN 'large' ELSE status END FROM orders""").ordered
    )
  }

  test("results of other types") {
    val results =
      Seq("#.5", "#D", "# > 3", "array(#, NULL)", "struct(#, 'x')", "X'0#'", "map(#, id)")
    val columns = results.map(result => s"CASE item ${repeat(9, " ", s"WHEN # THEN $result")} END")
    rewrites(Lookup, query(s"SELECT ${columns.mkString(", ")} FROM sales WHERE item < 12").ordered)
  }

  test("a result is computed only on the rows that reach it") {
    val whens =
      repeat(9, " ", "WHEN # THEN 10 / quantity + 10 / quantity").replace("WHEN 0", "WHEN 10")
    rewritesInEveryMode(Lookup, query(s"SELECT CASE quantity $whens END FROM orders").ordered)
    fires(Lookup) {
      query(s"SELECT CASE quantity $whens ELSE 1 / quantity END FROM orders")
        .failsUnderAnsi("DIVIDE_BY_ZERO")
    }
  }

  test("a subject that cannot be cast to the keys' type") {
    fires(Lookup) {
      query(s"SELECT CASE status ${repeat(9, " ", "WHEN # THEN #")} END FROM orders")
        .failsUnderAnsi("CAST_INVALID_INPUT")
    }
  }

  test("a lookup as a filter, a grouping key, an argument and in a lambda") {
    def band(of: String) = s"CASE $of ${repeat(9, " ", "WHEN # THEN # % 4")} END"
    rewrites(
      Lookup,
      query(s"""SELECT ${band("quantity")} + 1, sum(${band("customer")}),
        max(transform(array(id, 3), x -> ${band("x")})) FROM orders
        WHERE ${band("id % 11")} < quantity GROUP BY ${band("quantity")}""")
    )
  }

  test("a chain passes each step's result to the next") {
    val steps = Seq(
      "quantity" -> "if(quantity = 1, 2, quantity)",
      "score" -> "if(score IS NULL, -0.0D, score)",
      "quantity" -> "CASE WHEN quantity IN (2, 3) THEN NULL WHEN quantity = 3 THEN 9 ELSE quantity END",
      "status" -> "if(status = 'new', 'sent', status)",
      "score" -> "if(score = 0.0D, double('NaN'), score)",
      "quantity" -> "if(quantity IS NULL, 5, quantity)",
      "copy" -> "if(quantity = 5, 50, quantity)",
      "status" -> "if(status = 'sent', 'new', status)",
      "quantity" -> "if(quantity = 5, 1, quantity)"
    )
    rewrites(
      "CollapseReplacementChain",
      frame(spark =>
        steps.foldLeft(spark.table("orders")) { case (table, (column, step)) =>
          table.withColumn(column, expr(step))
        }).ordered
    )
  }

  test("na.replace") {
    val replacements = (0 until 20).map(i => i -> (i + 1)).toMap
    rewrites(Lookup, frame(_.table("orders").na.replace("customer", replacements)).ordered)
  }

  test("ORed lists keep their nulls") {
    val lists = repeat(12, " OR ", "customer IN (#, 2#)")
    rewrites("MergeInLists", query(s"SELECT $lists, NOT ($lists) FROM orders").ordered)
    rewrites("MergeInLists", query(s"SELECT id FROM orders WHERE $lists").ordered)
  }
}
