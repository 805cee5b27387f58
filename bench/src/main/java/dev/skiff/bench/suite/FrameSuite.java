package dev.skiff.bench.suite;

import static org.apache.spark.sql.functions.col;

import com.google.common.math.Quantiles;
import com.sun.management.ThreadMXBean;
import dev.skiff.IntColumn;
import dev.skiff.LocalFrame;
import dev.skiff.LongColumn;
import dev.skiff.Skiff;
import dev.skiff.bench.race.Sessions;
import dev.skiff.bench.race.Table;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.metrics.source.CodegenMetrics;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A running count through a frame's handles and over plain arrays, then the cost of schemas. */
final class FrameSuite implements Suite {
  private static final int ROWS = 600_000;
  private static final int WARM_UPS = 5;
  private static final int RUNS = 15;
  private static final List<Integer> SIZES = List.of(2_500, 5_000, 10_000);
  private static final List<String> TYPES =
      List.of(
          "tinyint",
          "smallint",
          "int",
          "bigint",
          "float",
          "double",
          "string",
          "boolean",
          "decimal(9,2)",
          "timestamp");
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private boolean agreed = true;

  @Override
  public boolean run() {
    try (Sessions sessions = Sessions.start()) {
      Table loops =
          new Table(
              18,
              "600,000 rows",
              "arrays ms",
              "frame ms",
              "ratio",
              "bytes allocated",
              "load ms",
              "toDataFrame ms");
      loop(loops, sessions, "runs of 1,000 keys", "(id + %d) div 1000");
      loop(loops, sessions, "two keys at random", "pmod(xxhash64(id, %d), 2)");

      Table costs =
          new Table(18, "frames of", "ms", "us each", "classes compiled", "classes loaded");
      schemas(sessions.skiff(), 1_000);
      columns(sessions.skiff(), 1_000);
      SIZES.forEach(size -> report(costs, size, "schemas", schemas(sessions.skiff(), size)));
      SIZES.forEach(size -> report(costs, size, "columns", columns(sessions.skiff(), size)));
      System.out.println("\nAnswers " + Table.verdict(agreed));
      return agreed;
    }
  }

  /** Each run has new keys and a new frame. The arrays' keys come from stock Spark. */
  private void loop(Table table, Sessions sessions, String name, String keySql) {
    double[][] millis = new double[4][WARM_UPS + RUNS];
    long allocated = 0;
    for (int lap = 0; lap < WARM_UPS + RUNS; lap++) {
      String key = keySql.formatted(lap) + " AS key";
      long[] keys =
          sessions.stock().range(ROWS).selectExpr(key).collectAsList().stream()
              .mapToLong(row -> row.getLong(0))
              .toArray();
      int[] expected = new int[ROWS];
      long start = System.nanoTime();
      try (LocalFrame frame = Skiff.frame(sessions.skiff().range(ROWS).selectExpr(key))) {
        millis[2][lap] = millisSince(start);
        LongColumn keyColumn = frame.longColumn("key");
        IntColumn run = frame.addIntColumn("run");

        start = System.nanoTime();
        count(keys, expected);
        millis[0][lap] = millisSince(start);

        long before = THREADS.getCurrentThreadAllocatedBytes();
        start = System.nanoTime();
        count(frame, keyColumn, run);
        millis[1][lap] = millisSince(start);
        if (lap >= WARM_UPS) {
          allocated = Math.max(allocated, THREADS.getCurrentThreadAllocatedBytes() - before);
        }

        start = System.nanoTime();
        Dataset<Row> snapshot = frame.toDataFrame();
        millis[3][lap] = millisSince(start);
        agreed &=
            Arrays.equals(
                expected,
                snapshot.collectAsList().stream().mapToInt(row -> row.getInt(1)).toArray());
      }
    }
    double arrays = median(millis[0]);
    double frame = median(millis[1]);
    table.row(
        name,
        Table.number(arrays),
        Table.number(frame),
        Table.ratio(frame / arrays),
        String.valueOf(allocated),
        Table.number(median(millis[2])),
        Table.number(median(millis[3])));
  }

  private static void count(long[] key, int[] run) {
    for (int i = 0; i < key.length; i++) {
      run[i] = i > 0 && key[i] == key[i - 1] ? run[i - 1] + 1 : 1;
    }
  }

  private static void count(LocalFrame frame, LongColumn key, IntColumn run) {
    for (int i = 0; i < frame.size(); i++) {
      run.set(i, i > 0 && key.get(i) == key.get(i - 1) ? run.get(i - 1) + 1 : 1);
    }
  }

  /** The time in frames, which leaves Catalyst out, and the classes that appeared meanwhile. */
  private record Cost(double millis, long compiled, long loaded) {
    Cost plus(Cost other) {
      return new Cost(millis + other.millis, compiled + other.compiled, loaded + other.loaded);
    }
  }

  /** The four digits of a schema's number choose the types of its four columns. */
  private Cost schemas(SparkSession spark, int count) {
    Cost total = new Cost(0, 0, 0);
    for (int number = 0; number < count; number++) {
      String digits = "%04d".formatted(number);
      total = total.plus(frame(spark, digits.chars().map(digit -> digit - '0').toArray()));
    }
    return total;
  }

  private Cost columns(SparkSession spark, int count) {
    return frame(spark, IntStream.range(0, count).map(i -> i % TYPES.size()).toArray());
  }

  /** Frames ten rows, copies a value within each column, takes a snapshot and closes the frame. */
  private Cost frame(SparkSession spark, int[] types) {
    Dataset<Row> source =
        spark
            .range(10)
            .select(
                IntStream.range(0, types.length)
                    .mapToObj(i -> col("id").cast(TYPES.get(types[i])).as("c" + i))
                    .toArray(Column[]::new));
    source.queryExecution().assertOptimized();
    long compiled = CodegenMetrics.METRIC_COMPILATION_TIME().getCount();
    long loaded = ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount();
    long start = System.nanoTime();
    try (LocalFrame frame = Skiff.frame(source)) {
      for (String name : frame.schema().fieldNames()) {
        var column = frame.column(name);
        column.set(0, Objects.requireNonNull(column.get(9)));
        agreed &= Objects.requireNonNull(column.get(9)).equals(column.get(0));
      }
      agreed &= frame.toDataFrame().schema().equals(source.schema());
    }
    return new Cost(
        millisSince(start),
        CodegenMetrics.METRIC_COMPILATION_TIME().getCount() - compiled,
        ManagementFactory.getClassLoadingMXBean().getTotalLoadedClassCount() - loaded);
  }

  private static void report(Table table, int size, String unit, Cost cost) {
    table.row(
        Table.number(size) + " " + unit,
        Table.number(cost.millis()),
        Table.number(1e3 * cost.millis() / size),
        String.valueOf(cost.compiled()),
        String.valueOf(cost.loaded()));
  }

  private static double median(double[] laps) {
    return Quantiles.median().compute(Arrays.copyOfRange(laps, WARM_UPS, laps.length));
  }

  private static double millisSince(long start) {
    return (System.nanoTime() - start) / 1e6;
  }
}
