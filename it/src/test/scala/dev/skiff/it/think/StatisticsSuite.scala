package dev.skiff.it.think

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions.IsNotNull
import org.apache.spark.sql.catalyst.plans.logical.{Filter, Join}

import dev.skiff.internal.optimizer.Rewrites
import dev.skiff.internal.spark.Expressions
import dev.skiff.it.fixture.DataFiles

/** What statistics change in plans, and that they change no answer. */
class StatisticsSuite extends ThinkSuite {
  private lazy val tables = Map(
    "facts" -> """SELECT id, int(id % 2000) buyer, int(id % 500) item, int(id % 97) shop,
      |  string(id % 1000) code FROM range(0, 120000, 1, 1)""".stripMargin,
    "buyers" -> "SELECT int(id) buyer, int(id % 80) age FROM range(0, 2000, 1, 1)",
    "goods" -> "SELECT int(id) item, int(id % 9) price FROM range(0, 500, 1, 1)",
    "shops" -> "SELECT int(id) shop, int(id % 50) town FROM range(0, 97, 1, 1)"
  ).map { case (name, sql) => name -> DataFiles.written(sessions.stock, sql)(identity) }

  private val joins = "FROM facts JOIN buyers USING (buyer) JOIN goods USING (item) " +
    "JOIN shops USING (shop) WHERE town = 7"

  private def studied(name: String)(body: => Any): Unit = thinking(name) {
    for ((table, folder) <- tables) view(table)(_.read.parquet(folder))
    pause()
    body
  }

  private def plan(sql: String) = skiff.sql(sql).queryExecution.optimizedPlan

  private def fires(rewrite: String, sql: String) = Rewrites.applied(plan(sql)).contains(rewrite)

  /** The columns that the conjuncts of a filter read, in order. */
  private def order(condition: String): Seq[String] =
    plan(s"SELECT * FROM facts WHERE $condition")
      .collect { case filter: Filter => Expressions.conjuncts(filter.condition).asScala }
      .flatten
      .filterNot(_.isInstanceOf[IsNotNull])
      .map(_.references.head.name)

  private def agrees(sql: String): Unit = {
    val compared = query(sql).keepingCache.onlyWithAnsi(true)
    compared.runsLocally()
    compared.setting("spark.skiff.local.enabled", "false").runsOnSpark("disabled")
  }

  studied("conjuncts are ordered and collapsed, and never cross one that can fail") {
    assert(order("id > 100 AND shop = 3") == Seq("shop", "id"))
    assert(order("item < 490 AND id % 101 = 1") == Seq("id", "item"))
    assert(order("code LIKE '1%_4' AND item < 250") == Seq("item", "code"))
    assert(
      order("id > 100 AND 1 / buyer > 0 AND item > 5 AND shop = 3").mkString(" ") ==
        "id buyer shop item")
    assert(order("id > 100 AND shop > 1 AND 200 < id AND id >= 200").sorted == Seq("id", "shop"))
    assert(order("id > 0 AND 1 / id > 0 AND id > 200").size == 3)
    agrees(
      "SELECT id FROM facts WHERE id > 100 AND id >= 194 AND id > 194 AND id < 900 AND " +
        "id <= 970 AND shop = 0")
    query(
      "SELECT id FROM facts WHERE id > 5 AND 1 / item > 0 AND shop = 3 AND buyer = 1").keepingCache
      .onlyWithAnsi(true)
      .fails("DIVIDE_BY_ZERO")
    sessions.withSettings("spark.skiff.think.enabled" -> "false") {
      assert(order("id > 100 AND shop = 3") == Seq("id", "shop"))
    }
  }

  studied("a conjunct keeps its place if it reads a column that can fail") {
    val ratios = "SELECT id, sum(shop) n, sum(item) / sum(shop) r FROM facts GROUP BY id"
    query(s"SELECT count(*) FROM ($ratios) WHERE NOT n <=> 0 AND r <=> 3").keepingCache
      .setting("spark.skiff.local.enabled", "false")
      .onlyWithAnsi(true)
      .runsOnSpark("disabled")
  }

  studied("the most selective join comes first, where the order is free") {
    val sql = s"SELECT * $joins ORDER BY id"
    val innermost = plan(sql).collect { case join: Join => join }.last
    assert(innermost.condition.get.references.map(_.name).toSet == Set("shop"))
    agrees(s"SELECT * $joins AND age > price ORDER BY id")
    for (fixed <- Seq(
        s"SELECT * $joins",
        s"SELECT sum(id) FROM (SELECT id, age, price $joins LIMIT 5)",
        s"SELECT first(age), sum(price) $joins",
        s"SELECT rand(1) $joins ORDER BY id",
        s"SELECT * FROM ($sql) TABLESAMPLE (10 PERCENT) REPEATABLE (1)",
        s"SELECT /*+ MERGE(goods) */ * $joins ORDER BY id",
        s"SELECT * $joins AND 1 / (age - town) > 0 ORDER BY id",
        sql.replace("FROM facts", "FROM (SELECT *, 1 / id FROM facts)"),
        sql.replace("JOIN goods", "LEFT JOIN goods"),
        "SELECT * FROM facts JOIN shops USING (shop) JOIN goods USING (item) WHERE town = 7 " +
          "ORDER BY id"
      )) {
      assert(!fires("OrderJoins", fixed), fixed)
    }
  }

  studied("an equality of doubles that a new order makes a key finds both zeros equal") {
    val sql = """SELECT count(*) FROM facts JOIN buyers USING (buyer)
      |JOIN shops ON facts.shop = shops.shop AND town > 48
      |  AND double(item) * town * -0.0D = double(age) * 0.0D""".stripMargin
    assert(fires("OrderJoins", sql), plan(sql))
    agrees(sql)
  }

  studied("a filtered input is broadcast only if all of it would be bearable") {
    val sql =
      "SELECT a.id, b.id FROM facts a JOIN facts b ON a.buyer = b.id WHERE b.shop = 3 ORDER BY 1"
    val size = plan("SELECT id FROM facts").stats.sizeInBytes
    def broadcasts(threshold: BigInt, sql: String) =
      sessions.withSettings("spark.sql.autoBroadcastJoinThreshold" -> threshold.toString) {
        fires("ChooseBuildSide", sql)
      }
    assert(broadcasts(size / 2, sql))
    assert(!broadcasts(size / 8, sql) && !broadcasts(-1, sql))
    assert(!broadcasts(size / 2, sql.replace("= 3", "> 3")))
    sessions.withSettings("spark.sql.autoBroadcastJoinThreshold" -> (size / 2).toString)(
      agrees(sql))
  }

  studied("the router foresees a join that multiplies rows, and groups that cannot fit") {
    def route(sql: String) =
      withNotes(skiff.sql(sql))
    val exploding = "SELECT count(*) FROM facts a JOIN facts b USING (shop)"
    assert(route(exploding).contains("reason: too_large"))
    assert(route(exploding.replace("shop", "id")).contains("route: local"))
    assert(route(s"$exploding WHERE md5(a.code) = '0'").contains("route: local"))
    sessions.withSettings("spark.skiff.memory.maxBytes" -> "1m") {
      assert(route("SELECT id, count(*) FROM facts GROUP BY id").contains("groups, which need"))
      assert(route("SELECT shop, count(*) FROM facts GROUP BY shop").contains("route: local"))
    }
  }

  thinking("batches of doubles are skipped by their bounds, NaN and -0.0 included") {
    val folder = DataFiles.written(
      sessions.stock,
      """SELECT CASE id DIV 4096 WHEN 0 THEN -0.0D WHEN 1 THEN double('NaN') WHEN 2 THEN NULL
        |  ELSE -double(id) END d FROM range(0, 20000, 1, 1)""".stripMargin
    )(_.format("json"))
    view("doubles")(_.read.schema("d DOUBLE").json(folder))
    for (test <- Seq("d >= 0", "d > 1e300", "d < -16384")) {
      query(s"SELECT count(*) FROM doubles WHERE $test").onlyWithAnsi(true).runsLocally()
    }
  }
}
