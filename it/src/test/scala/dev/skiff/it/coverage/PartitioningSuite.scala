package dev.skiff.it.coverage

import dev.skiff.it.fixture.ParitySuite
import org.apache.spark.sql.functions.{col, expr}

/** Queries whose answers depend on how Spark would have split the input. */
class PartitioningSuite extends ParitySuite {
  private val perPartition =
    "rand(1), randn(2), spark_partition_id(), monotonically_increasing_id()"

  sameOrder(
    "seeded values over files, across batches",
    s"SELECT id, $perPartition FROM sales WHERE item < 200")

  sameOrder(
    "seeded values below a union",
    "SELECT id, rand(5) FROM range(0, 9, 1, 3) UNION ALL SELECT id, rand(5) FROM customers")

  sameOrder("seeded values above a limit", s"SELECT id, $perPartition FROM (TABLE sales LIMIT 9)")

  for ((name, input) <- Seq(
      "a union" -> "SELECT id FROM range(0, 2, 1, 1) UNION ALL SELECT id FROM range(0, 2, 1, 1)",
      "an aggregate" -> "SELECT DISTINCT customer id FROM orders",
      "a broadcast join" -> "SELECT o.id FROM orders o JOIN customers c ON customer = c.id",
      "a coalesce" -> "SELECT /*+ COALESCE(2) */ id FROM range(0, 20, 1, 5)"
    )) test(s"generated ids above $name are left to Spark") {
    query(s"SELECT id, monotonically_increasing_id() FROM ($input)").ordered
      .runsOnSpark("partition_dependent")
  }

  test("generated ids that only order rows may stand above a shuffle") {
    val numbered =
      "SELECT id, monotonically_increasing_id() n FROM (TABLE orders ORDER BY total, id)"
    query(s"SELECT id, row_number() OVER (ORDER BY n) FROM ($numbered) ORDER BY n DESC").ordered
      .runsLocally()
    for (use <- Seq("n % 2", "count(*) OVER (ORDER BY n RANGE 2 PRECEDING)"))
      query(s"SELECT id, $use FROM ($numbered)").runsOnSpark("partition_dependent")
  }

  test("a sort within the partitions of a union is left to Spark") {
    frame(spark =>
      spark.range(0, 3, 1, 1).union(spark.range(0, 3, 1, 1)).sortWithinPartitions("id")).ordered
      .runsOnSpark("partition_dependent")
  }

  test("a shuffle fails on a row that a limit above does not need") {
    frame(_.table("orders").repartition(3, expr("1 div (id - 70)")).limit(1))
      .via(rows => Seq(rows.collect().length))
      .failsUnderAnsi("DIVIDE_BY_ZERO")
  }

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
