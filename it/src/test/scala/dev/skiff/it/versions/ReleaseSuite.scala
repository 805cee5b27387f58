package dev.skiff.it.versions

import dev.skiff.internal.spark.reach.Reach
import dev.skiff.internal.spark.version.SparkRelease
import dev.skiff.it.fixture.ParitySuite

/** What only some releases of Spark have, and one query for each of the shims. */
class ReleaseSuite extends ParitySuite {
  import SparkRelease._

  private val SingleTask = "spark.sql.optimizer.singleTaskExecution.enabled"

  sameRows("sums and hashed keys", "SELECT array(region), sum(price) FROM sales GROUP BY 1")

  sameOrder("a seeded sample", "SELECT id FROM orders TABLESAMPLE (20 PERCENT) REPEATABLE (3)")

  test("a sliding frame of time beside another function, in Spark's tasks") {
    query("""SELECT id, rank() OVER (ORDER BY timestamp_seconds(id)),
      sum(id) OVER (ORDER BY timestamp_seconds(id) RANGE INTERVAL 40 SECONDS PRECEDING) FROM orders""")
      .setting("spark.skiff.local.enabled", "false")
      .runsOnSpark("disabled")
  }

  sameRows(
    "a function of any number of arguments",
    "SELECT printf('%s %s', id, status) FROM orders")

  test("a cached table") {
    sessions.execute("CACHE TABLE held AS SELECT * FROM orders")
    try query("SELECT status, max(total) FROM held GROUP BY status").runsLocally()
    finally sessions.execute("UNCACHE TABLE held")
  }

  since(V4_2)("lists and sets that keep nulls") {
    query("""SELECT sort_array(collect_list(customer) RESPECT NULLS),
      sort_array(collect_set(customer) RESPECT NULLS) FROM orders""").runsLocally()
  }

  since(V4_3)("single-task execution reads literal rows as one partition") {
    query(
      "SELECT a, rand(1), spark_partition_id() FROM (SELECT a FROM VALUES 1, 2, 3, 4 t(a) ORDER BY a)")
      .setting(SingleTask, "true")
      .ordered
      .runsOnSpark("partition_dependent")
  }

  since(V4_3)("single-task execution may merge the partitions of files") {
    def several(sql: String) = query(sql)
      .setting(SingleTask, "true")
      .setting("spark.sql.optimizer.singleTaskExecution.maxNumFiles", "9")
    query("SELECT id, spark_partition_id() FROM sales")
      .setting(SingleTask, "true")
      .runsOnSpark("partition_dependent")
    several("SELECT region, count(*) FROM sales GROUP BY region").runsLocally()
    several("SELECT max(p) FROM (SELECT spark_partition_id() p FROM sales)").runsOnSpark(
      "partition_dependent")
  }

  since(V4_3)("timestamps of nanoseconds are computed, compared, grouped, joined and sorted") {
    val moments = """WITH t AS (SELECT id, CAST(concat('2024-01-01 00:00:00.00000000', id % 7)
      AS TIMESTAMP_LTZ(9)) AS at FROM orders)"""
    for (select <- Seq(
        "SELECT id, string(at), at FROM t WHERE at > (SELECT min(at) FROM t) ORDER BY at, id",
        "SELECT at, count(*), max(CAST(at AS TIMESTAMP_NTZ(9))) FROM t GROUP BY at ORDER BY at",
        "SELECT a.id, b.id FROM t a JOIN t b USING (at) WHERE a.id < 9 ORDER BY 1, 2"
      )) {
      query(s"$moments $select")
        .setting("spark.sql.timestampNanosTypes.enabled", "true")
        .ordered
        .runsLocally()
    }
  }

  since(V4_3)("ASOF joins, with and without keys, and over an empty side") {
    for (join <- Seq(
        "orders o ASOF JOIN orders p MATCH_CONDITION (o.id > p.id)",
        "orders o LEFT ASOF JOIN orders p MATCH_CONDITION (o.id < p.id) ON o.customer = p.customer",
        "orders o LEFT ASOF JOIN (SELECT id FROM orders WHERE id < -1) p MATCH_CONDITION (o.id >= p.id)",
        "sales o ASOF JOIN customers p MATCH_CONDITION (o.id >= p.id) ON o.id % 5 = p.id % 5"
      )) {
      query(s"SELECT o.id, p.id FROM $join")
        .setting("spark.sql.join.asofJoin.enabled", "true")
        .setting("spark.sql.join.sortMergeAsOfJoin.enabled", "true")
        .runsLocally()
    }
  }

  test("every reach into Spark fits this release") {
    assert(Reach.values.filterNot(_.fits).toSeq == Nil)
  }
}
