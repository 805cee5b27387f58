package dev.skiff.bench.race;

import java.util.function.BiFunction;
import java.util.function.IntFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A query that is built anew for each run, with literals that follow from the run's number. */
public record Query(String name, BiFunction<SparkSession, Integer, Dataset<Row>> builder) {
  public static Query sql(String name, IntFunction<String> text) {
    return new Query(name, (spark, run) -> spark.sql(text.apply(run)));
  }
}
