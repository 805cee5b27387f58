package dev.skiff.internal.kernel;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.skiff.internal.column.LongVector;
import dev.skiff.internal.column.Vector;
import dev.skiff.internal.run.TestRuns;
import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Scala;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryArithmetic;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MakeDecimal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class NativeKernelsTest {
  static List<String> decimals() {
    return List.of(
        "decimal(3,3)",
        "decimal(12,2)",
        "decimal(18,0)",
        "decimal(19,4)",
        "decimal(38,6)",
        "decimal(38,18)");
  }

  static List<String> numbers() {
    return Stream.concat(
            Stream.of("tinyint", "smallint", "int", "bigint", "float", "double"),
            decimals().stream())
        .toList();
  }

  static List<String> ordered() {
    return Stream.concat(numbers().stream(), Stream.of("boolean", "date", "timestamp", "string"))
        .toList();
  }

  @ParameterizedTest
  @MethodSource("ordered")
  void comparesColumnsAndConstants(String type) {
    EdgeTable pairs = new EdgeTable("a " + type + ", b " + type);
    pairs.checkNative("a = b", "a < b", "a <= b", "a > b", "a >= b", "a <=> b", "a <> b");
    EdgeTable single = new EdgeTable("a " + type);
    Attribute column = single.columns.get(0);
    List<BiFunction<Expression, Expression, Expression>> operators =
        List.of(
            EqualTo::new,
            LessThan::new,
            LessThanOrEqual::new,
            GreaterThan::new,
            GreaterThanOrEqual::new);
    for (Optional<Object> value : EdgeValues.of(column.dataType())) {
      Literal constant = new Literal(value.orElse(null), column.dataType());
      for (BiFunction<Expression, Expression, Expression> operator : operators) {
        single.checkNative(operator.apply(column, constant));
        single.checkNative(new Not(operator.apply(constant, column)));
      }
    }
  }

  @ParameterizedTest
  @MethodSource("ordered")
  void choosesAmongValues(String type) {
    new EdgeTable("a " + type + ", b " + type)
        .checkNative(
            "a IS NULL",
            "a IS NOT NULL",
            "coalesce(a, b, a)",
            "if(a < b, a, b)",
            "CASE WHEN a = b THEN a WHEN a > b THEN b END");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "boolean",
        "tinyint",
        "smallint",
        "int",
        "bigint",
        "float",
        "double",
        "decimal(3,3)",
        "decimal(18,0)",
        "date",
        "timestamp",
        "string"
      })
  void hashes(String type) {
    new EdgeTable("a " + type + ", b " + type)
        .checkNative("hash(a)", "hash(a, 7, b)", "xxhash64(a)", "xxhash64(a, 'x', b)");
  }

  @ParameterizedTest
  @MethodSource("numbers")
  void computes(String type) {
    new EdgeTable("a " + type + ", b " + type)
        .checkNative(
            "a + b",
            "a - b",
            "a * b",
            "a % b",
            "-a",
            "abs(a)",
            "try_add(a, b)",
            "try_subtract(a, b)",
            "try_multiply(a, b)",
            "try_mod(a, b)",
            "a / b",
            "try_divide(a, b)");
  }

  @Test
  void dividesIntegers() {
    new EdgeTable("a bigint, b bigint").checkNative("a div b");
  }

  @ParameterizedTest
  @MethodSource("decimals")
  void computesOnDecimalsOfDifferentScales(String type) {
    for (String other : decimals()) {
      new EdgeTable("a " + type + ", b " + other)
          .checkNative("a + b", "a - b", "a * b", "a / b", "a % b");
    }
  }

  @Test
  void keepsWideProductsInLongs() {
    EdgeTable table = new EdgeTable("a decimal(12,2), b decimal(12,2)");
    table.checkNative("a * (1 - b) * (1 + b)");
    Vector product =
        Arithmetic.of((BinaryArithmetic) table.parse("a * (1 - b) * (1 + b)"))
            .apply(
                new LongVector(new long[] {12345}, null),
                new LongVector(new long[] {108}, null),
                null,
                1);
    assertEquals(12345 * 108, ((LongVector) product).values[0]);
  }

  @ParameterizedTest
  @MethodSource("numbers")
  void casts(String type) {
    EdgeTable table = new EdgeTable("a " + type);
    for (String target : Stream.concat(numbers().stream(), Stream.of("boolean")).toList()) {
      for (boolean ansi : new boolean[] {false, true}) {
        TestRuns.SPARK.conf().set("spark.sql.ansi.enabled", ansi);
        table.check("cast(a AS " + target + ")", "try_cast(a AS " + target + ")");
      }
    }
    table.checkNative("cast(a AS int)", "cast(a AS double)");
  }

  @Test
  void castsBooleans() {
    new EdgeTable("a boolean")
        .checkNative(
            "cast(a AS int)",
            "cast(a AS double)",
            "cast(a AS decimal(4,2))",
            "cast(a AS decimal(2,2))");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "-08:00", "America/New_York"})
  void castsBetweenDatesAndTimestamps(String zone) {
    TestRuns.SPARK.conf().set("spark.sql.session.timeZone", zone);
    try {
      new EdgeTable("a date").check("cast(a AS timestamp)", "cast(a AS timestamp_ntz)");
      new EdgeTable("a timestamp").check("cast(a AS date)");
      new EdgeTable("a timestamp_ntz").checkNative("cast(a AS date)");
    } finally {
      TestRuns.SPARK.conf().unset("spark.sql.session.timeZone");
    }
  }

  @Test
  void takesDatesApart() {
    new EdgeTable("a date")
        .checkNative(
            "year(a)",
            "quarter(a)",
            "month(a)",
            "day(a)",
            "dayofweek(a)",
            "date_add(a, 45)",
            "date_sub(a, 400)",
            "trunc(a, 'MM')",
            "trunc(a, 'week')",
            "trunc(a, 'year')");
    new EdgeTable("a date").check("trunc(a, 'hour')", "date_add(a, 2147483647)");
    new EdgeTable("a timestamp_ntz").checkNative("hour(a)");
  }

  @ParameterizedTest
  @MethodSource("numbers")
  void rounds(String type) {
    new EdgeTable("a " + type)
        .check("round(a)", "round(a, 1)", "round(a, 2)", "round(a, 15)", "round(a, -1)");
  }

  @Test
  void roundsDoublesAsTheirText() {
    new EdgeTable("a double, b tinyint")
        .checkNative(
            "round(a, 2)",
            "round(b + 0.005D, 2)",
            "round(b * 1.15D, 1)",
            "round(b / 8, 2)",
            "round(b / 1000, 1)");
  }

  @Test
  void makesStrings() {
    new EdgeTable("a string, b string, n bigint")
        .checkNative(
            "concat(a, '-', b)",
            "concat(a)",
            "cast(n AS string)",
            "upper(concat('az@[`{', cast(n AS string)))");
    new EdgeTable("a string").check("upper(a)", "lower(a)", "lower(concat(a, 'AZ@['))");
  }

  @Test
  void evaluatesWhatTheOptimizerAdds() {
    EdgeTable longs = new EdgeTable("a bigint");
    longs.checkNative(new MakeDecimal(longs.columns.get(0), 10, 2, true));
    longs.checkNative(new MakeDecimal(longs.columns.get(0), 18, 2, false));
    EdgeTable decimals = new EdgeTable("a decimal(12,2)");
    decimals.checkNative(new UnscaledValue(decimals.columns.get(0)));
    EdgeTable doubles = new EdgeTable("a double");
    doubles.checkNative(Expressions.normalizeFloats(doubles.columns.get(0)));
  }

  @Test
  void followsThreeValuedLogic() {
    new EdgeTable("a boolean, b boolean, c boolean")
        .checkNative(
            "a AND b",
            "a OR b",
            "NOT a",
            "NOT (a AND b) OR c",
            "(a OR b) AND NOT c",
            "a OR b OR c");
  }

  @Test
  void failsOnExactlyTheRowsThatSparkDoes() {
    new EdgeTable("p boolean, a int, b int")
        .checkNative(
            "p AND a / b > 1",
            "p OR a / b > 1",
            "if(p, a % b, a * b)",
            "coalesce(a, 1 % b, -b)",
            "CASE WHEN p THEN 0 WHEN a % b = 0 THEN a + 1 ELSE -b END",
            "a + 1 % b",
            "1 % b + a",
            "(a + 1) % b",
            "a < -b",
            "a <=> -b",
            "-a / b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"int", "bigint", "decimal(12,2)", "date", "string"})
  void findsMembers(String type) {
    EdgeTable table = new EdgeTable("a " + type);
    Attribute column = table.columns.get(0);
    List<Object> values =
        EdgeValues.of(column.dataType()).stream().map(value -> value.orElse(null)).toList();
    for (List<Object> members : List.of(values.subList(0, 4), values.subList(2, 9))) {
      table.checkNative(Expressions.inSet(column, members));
      table.checkNative(
          new In(
              column,
              Scala.seq(
                  members.stream().map(value -> new Literal(value, column.dataType())).toList())));
    }
  }

  @Test
  void matchesAndCutsStrings() {
    // The second column makes the first repeat, so it is a dictionary in a batch and plain alone.
    for (EdgeTable table :
        List.of(new EdgeTable("a string"), new EdgeTable("a string, b boolean"))) {
      table.checkNative(
          "startswith(a, 'ab')",
          "endswith(a, 'b')",
          "contains(a, 'é')",
          "contains(a, '')",
          "a LIKE '%'",
          "a LIKE 'a%b'",
          "a LIKE 'ab%ba'",
          "a LIKE '%a%%b%a%'",
          "length(a)",
          "substring(a, 2, 2)",
          "substring(a, -2)",
          "substring(a, 0, 1) = 'a'",
          "substring(a, 3, -1)");
      table.check(
          "a LIKE 'a_b'", "a LIKE 'a!%b' ESCAPE '!'", "a LIKE 'ab'", "upper(a)", "cast(a AS int)");
    }
    new EdgeTable("a string COLLATE UTF8_LCASE, b boolean")
        .check("a = 'A'", "a IN ('A', 'B')", "startswith(a, 'A')");
  }
}
