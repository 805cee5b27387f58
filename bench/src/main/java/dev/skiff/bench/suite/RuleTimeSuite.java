package dev.skiff.bench.suite;

import static dev.skiff.bench.suite.RewriteQueries.repeat;

import com.google.common.math.Quantiles;
import dev.skiff.bench.race.Sessions;
import dev.skiff.bench.race.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import scala.jdk.javaapi.CollectionConverters;

/** The time that the rewrites take in the optimizer, by Spark's own clock for each rule. */
final class RuleTimeSuite implements Suite {
  @Override
  public boolean run() {
    try (Sessions sessions = Sessions.start()) {
      SparkSession spark = sessions.skiff();
      TpchData.tables(0.01, sessions.stock()).register(spark);
      double logs = 0;
      for (int number = 1; number <= TpchQuery.COUNT; number++) {
        logs += Math.log(millis(spark, new TpchQuery(number).text(), 9));
      }
      new Table(21, "queries", "ms each")
          .row("TPC-H, geometric mean", Table.number(Math.exp(logs / TpchQuery.COUNT)));
      Table table = new Table(20, "ms for", "250", "500", "1,000");
      growth(
          table,
          spark,
          "columns",
          size ->
              "SELECT "
                  + repeat(
                      size,
                      ", ",
                      i -> "if(n_nationkey = %d OR n_name LIKE '_%1$d', 1, 2) c%1$d".formatted(i))
                  + " FROM nation");
      growth(table, spark, "branches, left alone", size -> union(size));
      growth(table, spark, "branches, merged", size -> "SELECT sum(k) FROM " + union(size));
      return true;
    }
  }

  /** Balanced, since Spark's parser overflows its stack on a long chain. */
  private static String union(int branches) {
    return union(0, branches);
  }

  private static String union(int from, int to) {
    int middle = (from + to) / 2;
    return middle == from
        ? "(SELECT n_regionkey k FROM nation WHERE n_nationkey > " + from + ")"
        : "(" + union(from, middle) + " UNION ALL " + union(middle, to) + ")";
  }

  private static void growth(
      Table table, SparkSession spark, String name, IntFunction<String> ofSize) {
    List<String> cells = new ArrayList<>(List.of(name));
    for (int size : List.of(250, 500, 1000)) {
      cells.add(Table.number(millis(spark, run -> ofSize.apply(size), 5)));
    }
    table.row(cells);
  }

  private static double millis(SparkSession spark, IntFunction<String> sql, int runs) {
    return Quantiles.median()
        .compute(
            IntStream.range(0, runs).mapToDouble(run -> millis(spark, sql.apply(run))).toArray());
  }

  private static double millis(SparkSession spark, String sql) {
    var execution = spark.sql(sql).queryExecution();
    execution.assertOptimized();
    return CollectionConverters.asJava(execution.tracker().rules()).entrySet().stream()
        .filter(rule -> rule.getKey().startsWith("dev.skiff.internal.rewrite."))
        .mapToDouble(rule -> rule.getValue().totalTimeNs() / 1e6)
        .sum();
  }
}
