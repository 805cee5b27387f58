package dev.skiff.it.coverage

import dev.skiff.it.fixture.ParitySuite
import org.apache.spark.sql.functions.col

/** Queries whose answers depend on how Spark would have split the input. */
class PartitioningSuite extends ParitySuite {
  private val perPartition =
    "rand(1), randn(2), spark_partition_id(), monotonically_increasing_id()"

  sameOrder(
    "seeded values over files, across batches",
    s"SELECT id, $perPartition FROM sales WHERE item < 200")

  sameOrder(
    "seeded values below and above a union",
    s"""SELECT *, $perPartition FROM (SELECT id, rand(5) FROM range(0, 9, 1, 3)
        UNION ALL SELECT id, rand(5) FROM customers)"""
  )

  sameOrder(
    "a union does not merge the single partitions of unpivoted branches",
    Seq
      .fill(2)(
        "SELECT v FROM (SELECT id, -id n FROM range(0, 2, 1, 1)) UNPIVOT (v FOR k IN (id, n))")
      .mkString("SELECT v, spark_partition_id() FROM (", " UNION ALL ", ")")
  )

  sameOrder("TABLESAMPLE", "SELECT id FROM sales TABLESAMPLE (2 PERCENT) REPEATABLE (11)")

  test("sample, with and without replacement") {
    frame(_.table("sales").select("id").sample(0.01, 42)).ordered.runsLocally()
    frame(_.table("orders").sample(withReplacement = true, 1.5, 42)).ordered.runsLocally()
  }

  test("randomSplit") {
    for (part <- 0 to 1) {
      frame(_.range(0, 5000, 1, 3).randomSplit(Array(0.7, 0.3), 9)(part)).ordered.runsLocally()
    }
  }

  test("repartition") {
    frame(_.table("orders").repartition(3)).runsLocally()
    frame(_.table("orders").repartition(3, col("status"))).runsLocally()
  }

  test("coalesce keeps the order") {
    frame(_.range(0, 50, 1, 4).coalesce(1).selectExpr("id", "spark_partition_id()")).ordered
      .runsLocally()
  }

  sameOrder(
    "SORT BY sorts each partition",
    "SELECT id, weight FROM sales WHERE item = 9 SORT BY weight, id")

  sameRows("CLUSTER BY", "SELECT status, id FROM orders CLUSTER BY status")

  sameRows(
    "collect_list follows SORT BY",
    "SELECT status, collect_list(id) FROM (SELECT * FROM orders SORT BY total, id) GROUP BY status")

  for (hint <- Seq(
      "BROADCAST(c)",
      "MERGE(c)",
      "SHUFFLE_HASH(c)",
      "REBALANCE",
      "REPARTITION_BY_RANGE(2, name)")) {
    test(s"the hint $hint") {
      query(s"SELECT /*+ $hint */ o.id, name FROM orders o JOIN customers c ON o.customer = c.id")
        .onlyWithAnsi(true)
        .runsLocally()
    }
  }
}
