package dev.skiff.it.engine

import dev.skiff.it.fixture.{EdgeValues, ParitySuite}

class CastSuite extends ParitySuite {
  private def casts(function: String, edge: EdgeValues, targets: Seq[String]) = {
    val columns = targets.map(target => s"$function(a AS $target)")
    query(s"SELECT ${columns.mkString(", ")} FROM ${edge.pairs}").ordered
  }

  private val numberTargets =
    EdgeValues.numbers.map(_.sqlType) ++ Seq("DECIMAL(3, 0)", "DECIMAL(10, 1)", "STRING", "BOOLEAN")

  for (edge <- EdgeValues.numbers) {
    test(s"${edge.name} to every number, string and boolean") {
      casts("CAST", edge, numberTargets).onlyWithAnsi(false).runsLocally()
      casts("TRY_CAST", edge, numberTargets).onlyWithAnsi(true).runsLocally()
    }
  }

  for (edge <- EdgeValues.times) {
    test(s"${edge.name} to every time type and string") {
      casts("CAST", edge, EdgeValues.times.map(_.sqlType) :+ "STRING").runsLocally()
    }
  }

  sameOrder(
    "widening never fails",
    """SELECT int(tinyint_a), bigint(int_a), double(bigint_a), float(bigint_a), double(float_a),
         double(decimal18_a), CAST(int_a AS DECIMAL(12, 2)), CAST(decimal9_a AS DECIMAL(20, 6)),
         int(boolean_a), bigint(timestamp_a)
       FROM edges"""
  )

  for ((cast, condition) <- Seq(
      "tinyint(smallint_a)" -> "CAST_OVERFLOW",
      "smallint(int_a)" -> "CAST_OVERFLOW",
      "int(bigint_a)" -> "CAST_OVERFLOW",
      "int(double_a)" -> "CAST_OVERFLOW",
      "bigint(float_a)" -> "CAST_OVERFLOW",
      "int(decimal18_a)" -> "CAST_OVERFLOW",
      "CAST(int_a AS DECIMAL(9, 2))" -> "NUMERIC_VALUE_OUT_OF_RANGE",
      "CAST(decimal9_a AS DECIMAL(8, 1))" -> "NUMERIC_VALUE_OUT_OF_RANGE",
      "int(string_a)" -> "CAST_INVALID_INPUT",
      "date(string_a)" -> "CAST_INVALID_INPUT"
    )) {
    test(s"$cast fails under ANSI") {
      query(s"SELECT $cast FROM edges").onlyWithAnsi(true).fails(condition)
    }
  }

  sameOrder(
    "strings that hold numbers and dates",
    """SELECT int(concat(' ', int_a)), double(string(double_a)), date(string(date_a)),
         CAST(string(decimal18_a) AS DECIMAL(18, 4)), try_cast(string(decimal9_a) AS INT)
       FROM edges"""
  )
}
