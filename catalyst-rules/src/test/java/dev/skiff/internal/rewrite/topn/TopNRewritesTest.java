package dev.skiff.internal.rewrite.topn;

import static dev.skiff.internal.optimizer.RewriteFixture.SPARK;

import dev.skiff.internal.optimizer.RewriteFixture;
import dev.skiff.internal.spark.Nodes;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Tail;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;

class TopNRewritesTest {
  private final RewriteFixture tail = new RewriteFixture(new ReplaceTailWithTopN());
  private final RewriteFixture groups = new RewriteFixture(new KeepTopRowsPerGroup());
  private final RewriteFixture defer = new RewriteFixture(new DeferColumnsPastTopN());

  private static LogicalPlan tail(int count, Dataset<Row> frame) {
    Tail plan = new Tail(Nodes.literal(count), frame.queryExecution().analyzed());
    return SPARK.sessionState().optimizer().execute(plan);
  }

  private static String top(String function, String key, String table) {
    return "SELECT * FROM (SELECT *, %s() OVER (PARTITION BY %s ORDER BY d) r FROM %s) WHERE r <= 3"
        .formatted(function, key, table);
  }

  @Test
  void reversesTheSortUnderATail() {
    tail.fires(tail(5, SPARK.sql("SELECT s FROM t ORDER BY d"))).leaving(1, GlobalLimit.class);
  }

  @Test
  void leavesALongTail() {
    tail.staysSilent(tail(10_001, SPARK.sql("SELECT * FROM t ORDER BY d")));
  }

  @Test
  void leavesATailWithoutAGlobalSortToDo() {
    tail.staysSilent(tail(5, SPARK.sql("SELECT * FROM t SORT BY d")));
    tail.staysSilent(tail(5, SPARK.sql("SELECT * FROM range(100) ORDER BY id")));
  }

  @Test
  void leavesATailWhoseEarlierRowsAreCounted() {
    Dataset<Row> table = SPARK.table("t");
    tail.staysSilent(
        tail(5, table.orderBy("d").withColumn("n", functions.monotonically_increasing_id())));
    tail.staysSilent(tail(5, table.observe("seen", functions.count("*")).orderBy("d")));
  }

  @Test
  void thinsOutGroups() {
    for (String function : List.of("row_number", "rank", "dense_rank")) {
      groups.fires(top(function, "i, s", "t")).leaving(1, GroupTopK.class);
    }
  }

  @Test
  void leavesKeysThatAreEqualWithOtherBytes() {
    groups.staysSilent(top("rank", "s COLLATE UTF8_LCASE", "t"));
    groups.staysSilent(top("rank", "d", "t"));
  }

  @Test
  void leavesSortedInput() {
    groups.staysSilent(
        top("rank", "i", "(SELECT *, sum(id) OVER (PARTITION BY i ORDER BY d, id) x FROM t)"));
  }

  @Test
  void defersCostlyColumns() {
    defer.fires("SELECT sha2(s, 256), d FROM t ORDER BY d LIMIT 5");
    defer.fires("SELECT regexp_extract(s, '(a+)b', 1), id + 1 k FROM t ORDER BY k LIMIT 5");
    defer.fires("SELECT h || h, length(h) FROM (SELECT md5(s) h, d FROM t) ORDER BY d LIMIT 5");
  }

  @Test
  void leavesCheapColumnsAndSortKeys() {
    defer.staysSilent("SELECT id + 1, d FROM t ORDER BY d LIMIT 5");
    defer.staysSilent("SELECT md5(s) h FROM t ORDER BY h LIMIT 5");
  }

  @Test
  void leavesRandomColumnsAndChecks() {
    defer.staysSilent("SELECT md5(string(rand(1))), d FROM t ORDER BY d LIMIT 5");
    defer.staysSilent("SELECT assert_true(s RLIKE 'a+'), d FROM t ORDER BY d LIMIT 5");
  }

  @Test
  void leavesColumnsThatCanFail() {
    for (String column :
        List.of(
            "md5(string(100 div id))",
            "regexp_extract(s, 'a+', 1)",
            "regexp_replace(s, 'a+', '$1')",
            "s RLIKE '(a|b)*c'",
            "s RLIKE '('",
            "s RLIKE s",
            "to_timestamp(s, 'yyyy')",
            "transform(array(id), x -> 1 div x)")) {
      defer.staysSilent("SELECT " + column + ", d FROM t ORDER BY d LIMIT 5");
    }
    defer.staysSilent("SELECT int(h), h, d FROM (SELECT md5(s) h, d FROM t) ORDER BY d LIMIT 5");
  }

  @Test
  void leavesInputsOfUnknownWidth() {
    defer.staysSilent(
        """
        SELECT md5(s), k FROM (SELECT repeat('x', int(id)) s, -id k FROM range(999999) DISTRIBUTE BY k)
        ORDER BY k LIMIT 100""");
  }

  @Test
  void leavesTheUsersCode() {
    UDF1<Long, Long> untranslated = id -> id + System.nanoTime() % 1;
    SPARK.udf().register("same", untranslated, DataTypes.LongType);
    defer.staysSilent("SELECT same(id), -id k FROM range(99999) ORDER BY k LIMIT 5");
    tail.staysSilent(tail(5, SPARK.sql("SELECT same(id) FROM t ORDER BY d")));
  }

  @Test
  void leavesATailWhoseEarlierRowsCanFail() {
    tail.staysSilent(tail(5, SPARK.table("t").orderBy("d").selectExpr("1 div id")));
    tail.staysSilent(tail(5, SPARK.sql("SELECT * FROM t ORDER BY d, 1 div id")));
  }

  @Test
  void leavesALimitThatKeepsMuch() {
    defer.staysSilent("SELECT md5(s), d FROM t ORDER BY d LIMIT 2000");
    defer.staysSilent("SELECT md5(string(id)), -id k FROM range(100000000) ORDER BY k LIMIT 10001");
  }
}
