package com.example;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.sum;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The code under test: plain Spark. */
public final class SalesReport {
  private SalesReport() {}

  /** Returns the revenue of each region, the largest first. Refunded sales do not count. */
  public static Dataset<Row> revenueByRegion(Dataset<Row> sales) {
    return sales
        .where("NOT refunded")
        .groupBy("region")
        .agg(sum("cents").as("revenue"))
        .orderBy(col("revenue").desc());
  }
}
