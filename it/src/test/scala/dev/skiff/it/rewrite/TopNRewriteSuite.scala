package dev.skiff.it.rewrite

import dev.skiff.it.fixture.CountedUdf
import org.apache.spark.sql.functions.col

class TopNRewriteSuite extends RewriteSuite {
  private val Tail = "ReplaceTailWithTopN"
  private val Groups = "KeepTopRowsPerGroup"
  private val Defer = "DeferColumnsPastTopN"

  test("a tail in each direction, with nulls and NaN") {
    for (order <- Seq("", "DESC", "NULLS LAST", "DESC NULLS FIRST")) {
      val sorted = query(s"SELECT id, double_a FROM edges ORDER BY double_a $order, id DESC")
      rewrites(Tail, sorted.ordered.via(_.tail(30).toSeq))
    }
  }

  test("a tail of nothing, of everything, and without its sort key") {
    for (count <- Seq(0, 1000)) {
      rewrites(
        Tail,
        query("SELECT status FROM orders ORDER BY id").ordered.via(_.tail(count).toSeq))
    }
  }

  private def top(function: String, window: String, table: String, limit: Int) =
    query(s"SELECT * FROM (SELECT *, $function() OVER ($window) r FROM $table) WHERE r <= $limit")

  for (function <- Seq("row_number", "rank", "dense_rank")) {
    test(s"$function with ties, null keys and null values") {
      rewritesInEveryMode(
        Groups,
        top(function, "PARTITION BY status ORDER BY quantity", "orders", 3))
    }
  }

  test("a top-k over two partitions, with few groups and with a row or two in each") {
    rewrites(Groups, top("rank", "PARTITION BY region, paid ORDER BY weight DESC", "sales", 500))
    val rows = "(SELECT id % 70000 k, item, id FROM sales)"
    rewrites(
      Groups,
      top("row_number", "PARTITION BY k ORDER BY item, id", rows, 1)
        .via(_.selectExpr("count(*)", "sum(id)").collect().toSeq))
  }

  test("a rank without groups, and beside a running total") {
    rewrites(Groups, top("rank", "ORDER BY quantity DESC", "orders", 2))
    val window = "PARTITION BY customer ORDER BY id"
    val rows = s"""(SELECT row_number() OVER ($window) r,
      sum(total) OVER ($window ROWS UNBOUNDED PRECEDING) t FROM orders)"""
    rewrites(Groups, query(s"SELECT * FROM $rows WHERE r = 2"))
  }

  test("deferred columns, and columns computed from them") {
    rewrites(Defer, query("SELECT md5(buyer) h, -id k FROM sales ORDER BY k LIMIT 7").ordered)
    rewrites(
      Defer,
      query("""SELECT h || h, length(h), k, g FROM (SELECT sha1(buyer) h, hash(id) g,
        id + 1 k FROM sales WHERE paid) ORDER BY g, k LIMIT 7""").ordered
    )
  }

  test("a column fails on a row that the limit throws away") {
    query("SELECT md5(string(1 div (id - 70))), md5(buyer), id FROM sales ORDER BY id LIMIT 5")
      .failsUnderAnsi("DIVIDE_BY_ZERO")
    frame(_.table("orders").orderBy("id").selectExpr("1 div (id - 7)"))
      .via(_.tail(2).toSeq)
      .failsUnderAnsi("DIVIDE_BY_ZERO")
  }

  test("a UDF is called on the rows that the limit throws away") {
    val counted = new CountedUdf(skiff)
    skiff.table("sales").withColumn("copy", counted(col("id"))).orderBy("buyer").limit(5).collect()
    assert(counted.calls == skiff.table("sales").count())
  }
}
