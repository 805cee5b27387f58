package dev.skiff.it.packaged;

import dev.skiff.SkiffExtensions;
import java.io.IOException;
import java.util.List;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A user's application: it runs two queries on a CSV file and prints their answers and routes. */
public final class PackagedApp {
  private PackagedApp() {}

  /**
   * Takes the file, then {@code withExtensions} to install Skiff from code, {@code withJob} and
   * {@code withoutRoutes}.
   */
  public static void main(String[] arguments) throws IOException {
    SparkSession.Builder builder =
        SparkSession.builder().master("local[2]").config("spark.ui.enabled", "false");
    if (List.of(arguments).contains("withExtensions")) {
      builder.withExtensions(new SkiffExtensions());
    }
    try (SparkSession spark = builder.getOrCreate()) {
      spark.read().schema("name STRING, n INT").csv(arguments[0]).createOrReplaceTempView("t");
      print("answer", spark, "SELECT name, sum(n) FROM t GROUP BY name ORDER BY name");
      print("answer", spark, "SELECT max(n) FROM t");
      if (List.of(arguments).contains("withJob")) {
        SparkEnv env = SparkEnv.get();
        System.out.printf(
            "job %d %s %s%n",
            new JavaSparkContext(spark.sparkContext())
                .parallelize(List.of(1, 2, 3))
                .repartition(2)
                .count(),
            env.shuffleManager().getClass().getSimpleName(),
            env.closureSerializer().getClass().getSimpleName());
      }
      if (List.of(arguments).contains("withoutRoutes")) {
        return;
      }
      print(
          "route",
          spark,
          "SELECT route, substring_index(reason, ':', 1) FROM skiff_history()"
              + " WHERE reason IS NULL OR reason NOT RLIKE '^(no_job|write)'");
    }
  }

  private static void print(String label, SparkSession spark, String sql) {
    for (Row row : spark.sql(sql).collectAsList()) {
      System.out.println(label + " " + row.mkString(" "));
    }
  }
}
