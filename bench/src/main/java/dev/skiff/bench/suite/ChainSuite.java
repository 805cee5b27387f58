package dev.skiff.bench.suite;

import dev.skiff.bench.race.Query;
import dev.skiff.bench.race.Race;
import dev.skiff.bench.race.Report;
import dev.skiff.bench.race.Sessions;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;

/** A DataFrame that is built a column at a time, and whose time all goes to planning. */
final class ChainSuite implements Suite {
  private static final int STEPS = 200;
  private static final int WARM_UPS = 3;
  private static final int TIMED_RUNS = 5;

  @Override
  public boolean run() {
    try (Sessions sessions = Sessions.start()) {
      Query query = new Query(STEPS + " withColumn calls", ChainSuite::chain);
      Report report = new Report(List.of(query.name())).withEngineColumns();
      report.add(Race.interleaved(sessions, query, WARM_UPS, TIMED_RUNS));
      return report.finish();
    }
  }

  private static Dataset<Row> chain(SparkSession spark, int run) {
    Dataset<Row> frame = spark.range(0, 10, 1, 1).toDF();
    for (int step = 0; step < STEPS; step++) {
      frame = frame.withColumn("c" + step, functions.col("id").multiply(step).plus(run));
    }
    return frame;
  }
}
