package dev.skiff.it.fuzz;

import com.google.common.base.Splitter;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The types that the fuzzer uses. Each has everyday literals, awkward ones, and a formula that
 * gives many different values from a hash, written as %1$s.
 */
enum Type {
  INT(
      "int",
      "1; 0; 2; 3; -1; 7; 10; -5; 100",
      "2147483647; -2147483648; 2147483646; 65536; 46341",
      "%1$s %% 20000"),
  BIGINT(
      "bigint",
      "1L; 0L; 2L; 3L; -1L; 10L; -7L; 1000L",
      "9223372036854775807L; -9223372036854775808L; 9007199254740993L; 4294967296L; -2147483649L",
      "%1$s * 3L"),
  SMALLINT("smallint", "1S; 0S; 2S; -3S; 10S; 150S", "32767S; -32768S; 256S", "%1$s %% 30000"),
  TINYINT("tinyint", "1Y; 0Y; 2Y; -1Y; 3Y; 10Y", "127Y; -128Y; 64Y", "%1$s %% 128"),
  DOUBLE(
      "double",
      "1D; 0D; -0.0D; 0.1D; 2.5D; -2.5D; 2.675D; 3D; 100.25D; double('NaN')",
      "double('Infinity'); double('-Infinity'); 1.7976931348623157E308D; -1E308D; 4.9E-324D; 2E23D;"
          + " 9007199254740992D; 9.223372036854776E18D; 2147483647.5D; -2147483648.9D",
      "%1$s / 1000D"),
  FLOAT(
      "float",
      "1F; 0F; -0.0F; 0.1F; 2.5F; -1.5F; 3F; float('NaN')",
      "float('Infinity'); float('-Infinity'); 3.4E38F; 1.4E-45F; 16777216F; 2147483648F",
      "%1$s / 7000D"),
  DECIMAL(
      "decimal(7,2)",
      "1.00; 0.00; 0.10; 2.50; -2.50; 3.00; 0.05; 12.34",
      "99999.99; -99999.99; 0.01; -0.01",
      "%1$s %% 1000000 * 0.01"),
  LONG_DECIMAL(
      "decimal(18,4)",
      "1.0000; 0.0000; 2.5000; -0.0050; 2.6750; 3.0000; 1234.5678",
      "99999999999999.9999; -99999999999999.9999; 0.0001; 92233720368547.7580",
      "%1$s * 0.0001"),
  WIDE_DECIMAL(
      "decimal(38,10)",
      "1.0000000000; 0.0000000000; 2.5000000000; -0.3333333333; 123456789012.0000000005",
      "9999999999999999999999999999.9999999999; -9999999999999999999999999999.9999999999;"
          + " 922337203.6854775808; -922337203.6854775808; 0.0000000001",
      "%1$s * 1000.0000000001"),
  STRING(
      "string",
      "'a'; ''; 'b'; 'A'; 'ab'; 'abc'; 'a b'; 'b,a,,c'; '1'; '12'; 'abcdefgh'; 'abcdefghi'",
      "' '; 'a '; ' 7'; '-0'; '31.9'; '1e3'; 'NaN'; 'true'; '2024-02-29'; '2147483648'; '%'; '_';"
          + " 'a\\nb'; 'a\\u0000'; 'é'; 'e\\u0301'; 'ß'; 'İ'; 'Σς'; '\\uFF5A'; '\\U0001F600'; '日本語';"
          + " 'it\\'s'; 'a\\\\b'; repeat('ab', 150)",
      "concat('key ', %1$s %% 1000000)"),
  BOOLEAN("boolean", "true; false", "true; false", "%1$s > 0"),
  DATE(
      "date",
      "DATE'2024-02-29'; DATE'2024-01-31'; DATE'2023-12-31'; DATE'2024-03-10'; DATE'1970-01-01'",
      "DATE'0001-01-01'; DATE'9999-12-31'; DATE'1582-10-04'; DATE'1969-12-31'; DATE'1900-03-01'",
      "date_add(DATE'2000-01-01', %1$s %% 20000)"),
  TIMESTAMP(
      "timestamp",
      "TIMESTAMP'2024-02-29 00:00:00Z'; TIMESTAMP'2024-03-10 10:00:00Z';"
          + " TIMESTAMP'2024-11-03 08:30:00.5Z'; TIMESTAMP'2023-12-31 23:59:59.999999Z'",
      "TIMESTAMP'0001-01-02 00:00:00Z'; TIMESTAMP'9999-12-30 23:59:59.999999Z';"
          + " TIMESTAMP'1969-12-31 23:59:59.999999Z'; TIMESTAMP'1970-01-01 00:00:00Z'",
      "timestamp_millis(%1$s * 777L)"),
  TIMESTAMP_NTZ(
      "timestamp_ntz",
      "TIMESTAMP_NTZ'2024-02-29 00:00:00'; TIMESTAMP_NTZ'2024-03-10 02:30:00';"
          + " TIMESTAMP_NTZ'2024-11-03 01:30:00'",
      "TIMESTAMP_NTZ'0001-01-02 00:00:00'; TIMESTAMP_NTZ'1969-12-31 23:59:59.999999'",
      "timestampadd(SECOND, %1$s, TIMESTAMP_NTZ'2000-01-01 00:00:00')"),
  BINARY("binary", "X'61'; X''; X'6162'; X'00'", "X'FF'; X'80'; X'C328'; X'6100'", "string(%1$s)"),
  INT_ARRAY(
      "array<int>",
      "array(1); array(1, 2, 3); array_repeat(1, 0); array(2, NULL, 2); array(3, 1)",
      "array(2147483647, -2147483648); array(int(NULL))",
      "array(%1$s %% 100, %1$s %% 7)"),
  STRING_ARRAY(
      "array<string>",
      "array('a'); array('a', 'b'); array_repeat('a', 0); array('', NULL, 'A')",
      "array('é', '\\U0001F600'); array(string(NULL))",
      "array(string(%1$s %% 100), 'a')"),
  DOUBLE_ARRAY(
      "array<double>",
      "array(0D); array(-0.0D); array(double('NaN'), 1D); array(1D, NULL)",
      "array(double('Infinity'))",
      "array(%1$s %% 100 / 8D)"),
  STRUCT(
      "struct<a:int,b:string>",
      "named_struct('a', 1, 'b', 'a'); named_struct('a', 2, 'b', '');"
          + " named_struct('a', int(NULL), 'b', 'a'); named_struct('a', 1, 'b', string(NULL))",
      "named_struct('a', int(NULL), 'b', string(NULL))",
      "named_struct('a', %1$s %% 100, 'b', string(%1$s %% 9))"),
  MAP(
      "map<string,int>",
      "map('a', 1); map('b', 2, 'a', 3); map('a', int(NULL))",
      "map('', 2147483647); map_from_arrays(array_repeat('a', 0), array_repeat(1, 0))",
      "map('a', %1$s %% 100)");

  /** Every type but maps can be compared, sorted and grouped. */
  static final List<Type> ORDERED = List.copyOf(EnumSet.complementOf(EnumSet.of(MAP)));

  /** Types with values that are equal and yet print differently: the two zeros. */
  static final List<Type> SIGNED_ZERO = List.of(DOUBLE, FLOAT, DOUBLE_ARRAY);

  static final List<Type> INTEGRAL = List.of(INT, BIGINT, SMALLINT, TINYINT);
  static final List<Type> NUMERIC = List.copyOf(EnumSet.range(INT, WIDE_DECIMAL));

  /** All types, with repeats that favour the ones in everyday tables. */
  static final List<Type> ANY =
      Stream.concat(
              Stream.of(INT, BIGINT, DOUBLE, STRING, STRING, DECIMAL, INT, STRING, DATE, DOUBLE),
              Stream.of(values()))
          .toList();

  private static final Map<String, List<Type>> GROUPS =
      Map.of(
          "ANY", ANY,
          "ORDERED", ORDERED,
          "EXACT", ORDERED.stream().filter(type -> !SIGNED_ZERO.contains(type)).toList(),
          "NUMERIC", NUMERIC,
          "INTEGRAL", INTEGRAL,
          "FLOATING", List.of(DOUBLE, FLOAT),
          "DECIMALS", List.of(DECIMAL, LONG_DECIMAL, WIDE_DECIMAL),
          "TIME", List.of(DATE, TIMESTAMP, TIMESTAMP_NTZ),
          "ARRAYS", List.of(INT_ARRAY, STRING_ARRAY, DOUBLE_ARRAY));

  private final String sql;
  private final String everyday;
  private final String awkward;
  private final String formula;

  Type(String sql, String everyday, String awkward, String formula) {
    this.sql = sql;
    this.everyday = everyday;
    this.awkward = awkward;
    this.formula = formula;
  }

  /** The members of a group, or the one type of that name. */
  static List<Type> named(String name) {
    return GROUPS.containsKey(name) ? GROUPS.get(name) : List.of(valueOf(name));
  }

  String sql() {
    return sql;
  }

  String literal(Choices choices, int awkwardPercent) {
    String literals = choices.percent(awkwardPercent) ? awkward : everyday;
    return choices.oneOf(Splitter.on("; ").splitToList(literals));
  }

  String fromHash(String hash) {
    return formula.formatted(hash);
  }

  String cast(String value) {
    return "CAST(" + value + " AS " + sql + ")";
  }
}
