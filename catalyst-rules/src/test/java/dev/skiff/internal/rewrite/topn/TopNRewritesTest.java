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
    defer.fires("SELECT to_json(struct(*)), d + 1 k FROM t ORDER BY k LIMIT 5");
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
  void leavesManyRowsOfUnknownWidth() {
    String wide =
        "SELECT md5(s), k FROM (SELECT string(id) s, -id k FROM range(999999) DISTRIBUTE BY k)";
    defer.fires(wide + " ORDER BY k LIMIT 1000");
    defer.staysSilent(wide + " ORDER BY k LIMIT 1001");
  }

  @Test
  void leavesManyCallsAboveAFilter() {
    String calls = "SELECT same(id), -id k FROM range(99999)";
    SPARK.udf().register("same", (UDF1<Long, Long>) id -> id, DataTypes.LongType);
    defer.fires(calls + " ORDER BY k LIMIT 100");
    defer.fires(calls + " WHERE id % 7 = 0 ORDER BY k LIMIT 20");
    defer.staysSilent(calls + " WHERE id % 7 = 0 ORDER BY k LIMIT 100");
  }

  @Test
  void leavesALimitThatKeepsMuch() {
    defer.staysSilent("SELECT md5(s), d FROM t ORDER BY d LIMIT 2000");
    defer.staysSilent("SELECT md5(string(id)), -id k FROM range(100000000) ORDER BY k LIMIT 10001");
  }
}
