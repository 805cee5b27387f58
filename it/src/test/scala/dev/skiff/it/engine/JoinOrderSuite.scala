package dev.skiff.it.engine

import dev.skiff.it.fixture.ParitySuite
import org.apache.spark.sql.{Encoders, SparkSession}
import org.apache.spark.sql.functions.expr

/** A join without a shuffle has the same order on every run of Spark, and so has it with Skiff. */
class JoinOrderSuite extends ParitySuite {
  private val few = "(SELECT id a, id % 3 k, string(id % 3) s FROM range(0, 7, 1, 2)) few"
  private val many = "(SELECT id b, id % 4 k, string(id % 4) s FROM range(0, 9000, 1, 3)) many"

  for (hint <- Seq("", "/*+ BROADCAST(many) */");
    (left, right) <- Seq(few -> many, many -> few);
    kind <- Seq("INNER", "LEFT", "RIGHT");
    on <- Seq("few.k = many.k", "few.s = many.s AND a < b", "a > b")
    if hint.isEmpty || kind == "INNER" || (kind == "LEFT") == (right == many))
    sameOrder(
      s"$hint ${left.takeRight(4)} $kind JOIN ON $on",
      s"SELECT $hint a, b FROM $left $kind JOIN $right ON $on")

  sameOrder("a full join without keys", s"SELECT a, b FROM $few FULL JOIN $many ON a > b + 2")

  private val chain =
    "orders o JOIN customers c ON customer = c.id JOIN range(3) r ON o.id % 3 = r.id"
  sameOrder("a chain of joins", s"SELECT o.id, name FROM $chain")
  sameOrder("a limit", s"SELECT a, b FROM $few JOIN $many USING (k) LIMIT 5")
  sameRows(
    "aggregates that follow the order",
    s"SELECT k, first(a), last(b), collect_list(a) FROM $few JOIN $many USING (k) GROUP BY k")

  private val (oneFew, oneMany) = (few.replace("1, 2)", "1, 1)"), many.replace("1, 3)", "1, 1)"))

  for ((name, sql) <- Seq(
      "a full join of single partitions" -> s"SELECT a, b FROM $oneFew FULL JOIN $oneMany USING (k)",
      "a hash join of single partitions" ->
        s"SELECT /*+ SHUFFLE_HASH(few) */ a, b FROM $oneFew JOIN $oneMany USING (k)",
      "a sort within a broadcast join's partitions" ->
        s"SELECT a, b FROM $few JOIN $many USING (k) SORT BY b DESC, a",
      "a sort within a union's partitions" ->
        s"SELECT * FROM (SELECT b FROM $many UNION ALL SELECT max(a) FROM $few) SORT BY b DESC"
    )) test(s"$name is Spark's to order") {
    query(sql).ordered.runsOnSpark("partition_dependent")
  }

  test("a merge join of buckets is Spark's to order") {
    val create = "CREATE TABLE spread USING parquet CLUSTERED BY (k) INTO 3 BUCKETS AS"
    sessions.execute(s"$create SELECT a, k FROM $oneFew")
    try {
      val joined = "SELECT /*+ MERGE(x) */ x.a, y.a b FROM spread x JOIN spread y USING (k)"
      query(joined).ordered.runsOnSpark("partition_dependent")
      query(s"$joined ORDER BY 1, 2").ordered.runsLocally()
    } finally sessions.execute("DROP TABLE spread")
  }

  sameOrder(
    "groups that Spark sorts in a single partition",
    s"SELECT -k, max(s), first(a) FROM $oneFew GROUP BY -k")

  test("adaptive execution may broadcast the other side once it has built a cache") {
    def joined(spark: SparkSession) = {
      val grown = spark.range(0, 3, 1, 1).selectExpr("explode(sequence(id, 3000)) n").cache()
      try grown.join(spark.range(0, 50, 1, 2), expr("n = id")).collect().toSeq
      finally grown.unpersist()
    }
    val routes = verdictsOf {
      val (expected, actual) = sessions.sideBySide(joined, joined)
      assert(actual == expected)
    }
    assert(routes == Seq("spark/rdd_requested", "spark/cache_not_built"))
  }

  test("a floating-point sum over one partition has Spark's bits") {
    query(s"SELECT string(sum(1d / (1 + a + id))) FROM $few JOIN range(0, 999, 1, 1) ON k = id % 3")
      .runsLocally()
  }

  test("a product of inputs of unknown size pairs their partitions") {
    frame { spark =>
      def side(count: Int, partitions: Int) = spark
        .createDataset(spark.sparkContext.parallelize(1 to count, partitions))(Encoders.scalaInt)
      side(5, 2).crossJoin(side(7, 3))
    }.ordered.runsLocally()
  }
}
