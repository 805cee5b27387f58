package dev.skiff.it.bench;

import static org.apache.spark.sql.functions.avg;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.row_number;
import static org.apache.spark.sql.functions.sum;

import dev.skiff.it.race.DataFolder;
import dev.skiff.it.race.Query;
import dev.skiff.it.race.Race;
import dev.skiff.it.race.Report;
import dev.skiff.it.race.Sessions;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.types.StructType;

/**
 * Eight everyday shapes over TPC-H at scale 0.01, written with the DataFrame API, in a warm JVM.
 */
final class SmallSuite implements Suite {
  private static final int WARM_UPS = 20;
  private static final int TIMED_RUNS = 21;
  private static final StructType PAIR = new StructType().add("k", "string").add("v", "int");

  private static final List<Query> SHAPES =
      List.of(
          new Query("key lookup", SmallSuite::lookup),
          new Query("filtered count", SmallSuite::filteredCount),
          new Query("ordered group-by", SmallSuite::groupBy),
          new Query("top 5", SmallSuite::topFive),
          new Query("join and group-by", SmallSuite::join),
          new Query("top 3 per group", SmallSuite::topPerGroup),
          new Query("20 literal rows", SmallSuite::literalRows),
          new Query("CSV group-by", SmallSuite::csvGroupBy));

  private final List<Query> shapes;

  SmallSuite(List<String> arguments) {
    shapes = Bench.chosen(SHAPES, arguments);
  }

  @Override
  public boolean run() {
    try (Sessions sessions = Sessions.start()) {
      Tables tables = TpchData.tables(0.01, sessions.stock());
      sessions.both().forEach(tables::register);
      Dataset<Row> orders = sessions.stock().table("orders");
      Path csv =
          DataFolder.generated(
              "orders-csv", target -> orders.write().option("header", true).csv(target.toString()));
      for (SparkSession spark : sessions.both()) {
        var reader = spark.read().option("header", true).option("inferSchema", true);
        reader.csv(csv.toString()).createOrReplaceTempView("orders_csv");
      }
      Report report = new Report(shapes.stream().map(Query::name).toList()).withEngineColumns();
      // Every shape is warmed up before any is timed, or the first would pay for Catalyst's start.
      shapes.forEach(shape -> Race.interleaved(sessions, shape, 0, WARM_UPS));
      for (Query shape : shapes) {
        Query later =
            new Query(shape.name(), (spark, run) -> shape.builder().apply(spark, WARM_UPS + run));
        report.add(Race.interleaved(sessions, later, 0, TIMED_RUNS));
      }
      return report.finish();
    }
  }

  private static Dataset<Row> lookup(SparkSession spark, int run) {
    // Every key that is 1 modulo 32 exists. These are spread over the whole file.
    long key = 1 + 32L * (run * 701 % 1875);
    return spark.table("orders").where(col("o_orderkey").equalTo(key)).limit(1);
  }

  private static Dataset<Row> filteredCount(SparkSession spark, int run) {
    return spark.table("lineitem").where(col("l_quantity").gt(5 + run)).groupBy().count();
  }

  private static Dataset<Row> groupBy(SparkSession spark, int run) {
    return spark
        .table("lineitem")
        .where(col("l_shipdate").leq(LocalDate.of(1998, 9, 2).minusDays(run)))
        .groupBy("l_returnflag", "l_linestatus")
        .agg(sum("l_quantity"), avg("l_extendedprice"), count(lit(1)))
        .orderBy("l_returnflag", "l_linestatus");
  }

  private static Dataset<Row> topFive(SparkSession spark, int run) {
    return spark
        .table("orders")
        .where(col("o_custkey").gt(run))
        .orderBy(col("o_totalprice").desc(), col("o_orderkey"))
        .limit(5);
  }

  private static Dataset<Row> join(SparkSession spark, int run) {
    return spark
        .table("orders")
        .where(col("o_totalprice").gt(1000 + run))
        .join(spark.table("customer"), col("o_custkey").equalTo(col("c_custkey")))
        .groupBy("c_mktsegment")
        .agg(sum("o_totalprice"));
  }

  private static Dataset<Row> topPerGroup(SparkSession spark, int run) {
    var byPrice =
        Window.partitionBy("o_orderpriority")
            .orderBy(col("o_totalprice").desc(), col("o_orderkey"));
    return spark
        .table("orders")
        .where(col("o_custkey").gt(run))
        .select(col("o_orderpriority"), col("o_orderkey"), row_number().over(byPrice).as("place"))
        .where(col("place").leq(3));
  }

  private static Dataset<Row> literalRows(SparkSession spark, int run) {
    List<Row> rows =
        IntStream.range(0, 20).mapToObj(i -> RowFactory.create("k" + i % 4, i + run)).toList();
    return spark.createDataFrame(rows, PAIR).groupBy("k").agg(sum("v"));
  }

  private static Dataset<Row> csvGroupBy(SparkSession spark, int run) {
    return spark
        .table("orders_csv")
        .where(col("o_totalprice").gt(1000 + run))
        .groupBy("o_orderpriority")
        .agg(avg("o_totalprice"));
  }
}
