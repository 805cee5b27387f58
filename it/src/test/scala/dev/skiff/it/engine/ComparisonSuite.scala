package dev.skiff.it.engine

import dev.skiff.it.fixture.{EdgeValues, ParitySuite}

/** Comparisons, boolean logic and conditionals, on every pair of each type's edge values. */
class ComparisonSuite extends ParitySuite {
  private val operators = Seq("=", "<>", "<", "<=", ">", ">=", "<=>")

  for (edge <- EdgeValues.all) {
    val (ordinary, special) = (edge.literal(0), edge.literals.slice(3, 6))
    val comparisons = for {
      operator <- operators
      (left, right) <- Seq("a" -> "b", "a" -> special.last, special.head -> "b")
    } yield s"$left $operator $right"
    val others = Seq(
      "a IS NULL",
      "b IS NOT NULL",
      s"a IN (${special.mkString(", ")})",
      s"a NOT IN ($ordinary, NULL)",
      s"a IN (${edge.literals.drop(1).mkString(", ")}, NULL)",
      s"a IN (b, $ordinary)",
      s"a BETWEEN b AND $ordinary",
      "if(a < b, a, b)",
      s"CASE WHEN a > b THEN a WHEN a IS NULL THEN $ordinary WHEN a = b THEN NULL ELSE b END",
      s"CASE a WHEN $ordinary THEN 1 WHEN ${special.last} THEN 2 END",
      "coalesce(a, b)",
      "nullif(a, b)",
      "greatest(a, b)"
    )

    sameOrder(
      s"${edge.name} comparisons as values",
      s"SELECT id, ${(comparisons ++ others).mkString(", ")} FROM ${edge.pairs}")

    sameOrder(
      s"${edge.name} comparisons as filters",
      s"""SELECT * FROM ${edge.pairs}
          WHERE (a < b AND a <> $ordinary) OR (NOT a <= b AND b >= ${special.head}) OR a <=> b"""
    )
  }

  sameOrder(
    "three-valued logic",
    """SELECT a AND b, a OR b, NOT a, NOT (a AND b) OR a, a IS TRUE, a IS NOT FALSE, a IS UNKNOWN
       FROM (SELECT boolean_a AS a, boolean_b AS b FROM edges)"""
  )

  sameOrder(
    "operands of different types",
    """SELECT int_a = bigint_b, tinyint_a < double_b, bigint_a = double_b, float_a = double_b,
         decimal9_a < decimal18_b, decimal18_a = decimal38_b, int_a >= decimal9_b,
         decimal9_a > 7.499, decimal9_a = 7.500, date_a < timestamp_b
       FROM edges"""
  )

  sameOrder(
    "a branch sees only the rows that reach it",
    """SELECT CASE WHEN int_b = 0 THEN -1 WHEN int_b < 0 THEN 0 ELSE int_a % int_b END,
         if(int_a < 100, int_a + 1, int_a - 1), int_b <> 0 AND int_a / int_b > 1,
         int_b = 0 OR int_b / int_b > 0, coalesce(id, 1 div (id - id))
       FROM edges"""
  )

  test("conjuncts run in the order written") {
    query("SELECT id FROM edges WHERE int_b <> 0 AND int_a / int_b > 1").ordered.runsLocally()
    query("SELECT id FROM edges WHERE int_a / int_b > 1 AND int_b + 0L <> 0").ordered
      .failsUnderAnsi("DIVIDE_BY_ZERO")
  }

  for ((encoding, column, value) <- Seq(
      ("dictionary", "region", "south"),
      ("plain", "buyer", "buyer-4242"))) {
    sameRows(
      s"$encoding strings",
      s"""SELECT count_if($column = '$value'), count_if($column > '$value'),
            count_if($column IN ('$value', '', 'absent')), count_if($column <=> NULL),
            count_if($column LIKE '%th'), count_if($column LIKE 'b%2_'), count_if($column < buyer),
            count_if(startswith($column, 'w')), count_if(contains($column, 'é')),
            sum(hash(id, upper($column), substring($column, 2, 3), length($column))),
            sum(hash(id, coalesce($column, 'none'), concat($column, '/', region)))
          FROM sales WHERE id % 7 <> 0"""
    )
  }
}
