package com.example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SalesReportTest {
  private static SparkSession spark;

  @BeforeAll
  static void start() {
    spark = SparkSession.builder().master("local[2]").getOrCreate();
  }

  @AfterAll
  static void stop() {
    spark.stop();
  }

  @Test
  void leavesRefundsOut(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("sales.csv");
    Files.writeString(file, "east,5,false\nwest,7,false\neast,4,false\nwest,90,true\n");
    Dataset<Row> sales =
        spark.read().schema("region STRING, cents LONG, refunded BOOLEAN").csv(file.toString());

    assertEquals(
        List.of(RowFactory.create("east", 9L), RowFactory.create("west", 7L)),
        SalesReport.revenueByRegion(sales).collectAsList());

    // Your own tests need not ask. This shows that Skiff is on.
    Row query = spark.sql("SELECT route, reason FROM skiff_history()").first();
    assertEquals("local", query.getString(0), query.getString(1));
  }
}
