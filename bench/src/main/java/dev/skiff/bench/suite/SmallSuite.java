package dev.skiff.bench.suite;

import static org.apache.spark.sql.functions.avg;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.row_number;
import static org.apache.spark.sql.functions.sum;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.skiff.bench.race.DataFolder;
import dev.skiff.bench.race.Laps;
import dev.skiff.bench.race.Query;
import dev.skiff.bench.race.Race;
import dev.skiff.bench.race.Report;
import dev.skiff.bench.race.Rival;
import dev.skiff.bench.race.Sessions;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Eight everyday shapes over TPC-H at scale 0.01, written with the DataFrame API, in a warm JVM.
 */
final class SmallSuite implements Suite {
  private static final int WARM_UPS = 20;
  private static final int TIMED_RUNS = 21;

  /** A query for Spark, and the same in DuckDB's SQL. */
  private record Shape(String name, Frame frame, IntFunction<String> sql) {}

  private interface Frame {
    Dataset<Row> build(SparkSession spark, int run, UnaryOperator<String> name);
  }

  private static final List<Shape> SHAPES =
      List.of(
          new Shape(
              "key lookup",
              SmallSuite::lookup,
              run -> "FROM orders WHERE o_orderkey = " + key(run) + " LIMIT 1"),
          new Shape(
              "filtered count",
              SmallSuite::filteredCount,
              run -> "SELECT count(*) FROM lineitem WHERE l_quantity > " + (5 + run)),
          new Shape(
              "ordered group-by",
              SmallSuite::groupBy,
              run ->
                  "SELECT l_returnflag, l_linestatus, sum(l_quantity), avg(l_extendedprice),"
                      + " count(*) FROM lineitem WHERE l_shipdate <= DATE '1998-09-02' - "
                      + run
                      + " GROUP BY ALL ORDER BY 1, 2"),
          new Shape(
              "top 5",
              SmallSuite::topFive,
              "FROM orders WHERE o_custkey > %d ORDER BY o_totalprice DESC, o_orderkey LIMIT 5"
                  ::formatted),
          new Shape(
              "join and group-by",
              SmallSuite::join,
              run ->
                  "SELECT c_mktsegment, sum(o_totalprice) FROM orders JOIN customer"
                      + " ON o_custkey = c_custkey WHERE o_totalprice > "
                      + (1000 + run)
                      + " GROUP BY ALL"),
          new Shape(
              "top 3 per group",
              SmallSuite::topPerGroup,
              run ->
                  "SELECT o_orderpriority, o_orderkey, row_number() OVER (PARTITION BY"
                      + " o_orderpriority ORDER BY o_totalprice DESC, o_orderkey) AS place"
                      + " FROM orders WHERE o_custkey > "
                      + run
                      + " QUALIFY place <= 3"),
          new Shape(
              "20 literal rows",
              SmallSuite::literalRows,
              run ->
                  IntStream.range(0, 20)
                      .mapToObj(i -> "('k" + i % 4 + "', " + (i + run) + ")")
                      .collect(
                          Collectors.joining(
                              ", ", "SELECT k, sum(v) FROM (VALUES ", ") t(k, v) GROUP BY k"))),
          new Shape(
              "CSV group-by",
              SmallSuite::csvGroupBy,
              run ->
                  "SELECT o_orderpriority, avg(o_totalprice) FROM orders_csv WHERE o_totalprice > "
                      + (1000 + run)
                      + " GROUP BY ALL"));

  private final List<Shape> shapes;

  private final boolean newNames;

  /**
   * With {@code newNames}, every round has tables and columns that no other has, so that no plan
   * repeats.
   */
  SmallSuite(List<String> arguments, boolean newNames) {
    this.newNames = newNames;
    shapes = Bench.chosen(SHAPES, arguments);
  }

  @Override
  public boolean run() {
    try (Sessions sessions = Sessions.start();
        DuckDb duckDb = new DuckDb()) {
      Map<Rival, SparkSession> rivals =
          Maps.toMap(Rival.available(), rival -> rival.session(sessions));
      Tables tables = TpchData.tables(0.01, sessions.stock());
      Dataset<Row> orders = sessions.stock().read().parquet(tables.path("orders"));
      Path csv =
          DataFolder.generated(
              "orders-csv", target -> orders.write().option("header", true).csv(target.toString()));
      for (SparkSession spark : Iterables.concat(sessions.both(), rivals.values())) {
        tables.register(spark);
        var reader = spark.read().option("header", true).option("inferSchema", true);
        reader.csv(csv.toString()).createOrReplaceTempView("orders_csv");
        if (newNames) {
          registerRenamed(spark);
        }
      }
      duckDb.register(tables);
      duckDb.loadCsv("orders_csv", csv);

      Report report = new Report(shapes.stream().map(Shape::name).toList()).withEngineColumns();
      // Every shape is warmed up before any is timed, or the first would pay for Catalyst's start.
      for (Shape shape : shapes) {
        Race.interleaved(sessions, rivals, query(shape, 0), 0, WARM_UPS);
        duckDb.run(shape.sql(), 0, WARM_UPS);
      }
      for (Shape shape : shapes) {
        Race race = Race.interleaved(sessions, rivals, query(shape, WARM_UPS), 0, TIMED_RUNS);
        Laps reference = duckDb.run(run -> shape.sql().apply(WARM_UPS + run), 0, TIMED_RUNS);
        report.add(race.with(Race.DUCKDB, reference));
      }
      return report.finish();
    }
  }

  /** Every key that is 1 modulo 32 exists. These are spread over the whole file. */
  private static long key(int run) {
    return 1 + 32L * (run * 701 % 1875);
  }

  private static Dataset<Row> lookup(SparkSession spark, int run, UnaryOperator<String> name) {
    return spark
        .table(name.apply("orders"))
        .where(col(name.apply("o_orderkey")).equalTo(key(run)))
        .limit(1);
  }

  private static Dataset<Row> filteredCount(
      SparkSession spark, int run, UnaryOperator<String> name) {
    return spark
        .table(name.apply("lineitem"))
        .where(col(name.apply("l_quantity")).gt(5 + run))
        .groupBy()
        .count();
  }

  private static Dataset<Row> groupBy(SparkSession spark, int run, UnaryOperator<String> name) {
    return spark
        .table(name.apply("lineitem"))
        .where(col(name.apply("l_shipdate")).leq(LocalDate.of(1998, 9, 2).minusDays(run)))
        .groupBy(name.apply("l_returnflag"), name.apply("l_linestatus"))
        .agg(sum(name.apply("l_quantity")), avg(name.apply("l_extendedprice")), count(lit(1)))
        .orderBy(name.apply("l_returnflag"), name.apply("l_linestatus"));
  }

  private static Dataset<Row> topFive(SparkSession spark, int run, UnaryOperator<String> name) {
    return spark
        .table(name.apply("orders"))
        .where(col(name.apply("o_custkey")).gt(run))
        .orderBy(col(name.apply("o_totalprice")).desc(), col(name.apply("o_orderkey")))
        .limit(5);
  }

  private static Dataset<Row> join(SparkSession spark, int run, UnaryOperator<String> name) {
    return spark
        .table(name.apply("orders"))
        .where(col(name.apply("o_totalprice")).gt(1000 + run))
        .join(
            spark.table(name.apply("customer")),
            col(name.apply("o_custkey")).equalTo(col(name.apply("c_custkey"))))
        .groupBy(name.apply("c_mktsegment"))
        .agg(sum(name.apply("o_totalprice")));
  }

  private static Dataset<Row> topPerGroup(SparkSession spark, int run, UnaryOperator<String> name) {
    var byPrice =
        Window.partitionBy(name.apply("o_orderpriority"))
            .orderBy(col(name.apply("o_totalprice")).desc(), col(name.apply("o_orderkey")));
    return spark
        .table(name.apply("orders"))
        .where(col(name.apply("o_custkey")).gt(run))
        .select(
            col(name.apply("o_orderpriority")),
            col(name.apply("o_orderkey")),
            row_number().over(byPrice).as(name.apply("place")))
        .where(col(name.apply("place")).leq(3));
  }

  private static Dataset<Row> literalRows(SparkSession spark, int run, UnaryOperator<String> name) {
    List<Row> rows =
        IntStream.range(0, 20).mapToObj(i -> RowFactory.create("k" + i % 4, i + run)).toList();
    return spark
        .createDataFrame(
            rows,
            new StructType()
                .add(name.apply("k"), DataTypes.StringType)
                .add(name.apply("v"), DataTypes.IntegerType))
        .groupBy(name.apply("k"))
        .agg(sum(name.apply("v")));
  }

  private static Dataset<Row> csvGroupBy(SparkSession spark, int run, UnaryOperator<String> name) {
    return spark
        .table(name.apply("orders_csv"))
        .where(col(name.apply("o_totalprice")).gt(1000 + run))
        .groupBy(name.apply("o_orderpriority"))
        .agg(avg(name.apply("o_totalprice")));
  }

  private Query query(Shape shape, int firstRun) {
    return new Query(
        shape.name(),
        (spark, run) ->
            shape
                .frame()
                .build(
                    spark,
                    firstRun + run,
                    name -> newNames ? name + "_" + (firstRun + run) : name));
  }

  private static void registerRenamed(SparkSession spark) {
    for (int run = 0; run < WARM_UPS + TIMED_RUNS; run++) {
      String suffix = "_" + run;
      for (String table : List.of("orders", "lineitem", "customer", "orders_csv")) {
        Dataset<Row> rows = spark.table(table);
        rows.toDF(Stream.of(rows.columns()).map(name -> name + suffix).toArray(String[]::new))
            .createOrReplaceTempView(table + suffix);
      }
    }
  }
}
