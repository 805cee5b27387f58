package dev.skiff.internal.rewrite.union;

import static dev.skiff.internal.optimizer.RewriteFixture.FOLDER;
import static dev.skiff.internal.optimizer.RewriteFixture.SPARK;
import static dev.skiff.internal.optimizer.RewriteFixture.repeat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.skiff.internal.optimizer.RewriteFixture;
import dev.skiff.internal.optimizer.Rewrites;
import java.io.File;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.junit.jupiter.api.Test;

class UnionRewritesTest {
  private static final String FRAMES = union(4, "SELECT # a, 'x' b UNION ALL VALUES (#, 'y')");
  private static final String FILTERS = union(4, "SELECT id, d FROM t WHERE id > #");
  private static final String TOTALS = union(4, "SELECT # n, sum(d), count(*) FROM t WHERE id > #");

  private final RewriteFixture frames = new RewriteFixture(new MergeLiteralFrames());
  private final RewriteFixture scans = new RewriteFixture(new MergeFilteredScans());
  private final RewriteFixture totals = new RewriteFixture(new MergeFilteredAggregates());

  private static String union(int branches, String branch) {
    return "(" + repeat(branches, " UNION ALL ", branch) + ")";
  }

  private static String summed(String union) {
    return "SELECT sum(d) FROM " + union;
  }

  private static LogicalPlan counted(Dataset<Row> frame) {
    return frame.groupBy().count().queryExecution().optimizedPlan();
  }

  @Test
  void mergesLiteralFrames() {
    frames.fires(FRAMES).leaving(0, Union.class);
    frames
        .fires(FRAMES + " UNION ALL SELECT i, s FROM t UNION ALL " + FRAMES)
        .leaving(2, LocalRelation.class);
  }

  @Test
  void leavesPartitionsThatCanBeSeen() {
    frames.staysSilent("SELECT rand(1) FROM " + FRAMES);
    frames.staysSilent("SELECT * FROM " + FRAMES + " TABLESAMPLE (50 PERCENT) REPEATABLE (1)");
    frames.staysSilent("SELECT * FROM " + FRAMES + " SORT BY b");
    totals.staysSilent("SELECT spark_partition_id(), * FROM " + TOTALS);
    scans.staysSilent("SELECT rand(1), * FROM (SELECT id FROM " + FILTERS + " GROUP BY id)");
  }

  @Test
  void leavesThePartitionsOfACacheAndAnRdd() {
    Dataset<Row> cached = SPARK.sql(union(5, "SELECT 10#")).cache();
    assertEquals(5, cached.rdd().getNumPartitions());
    cached.unpersist();
    assertEquals(5, SPARK.sql(union(5, "SELECT #")).rdd().getNumPartitions());
    LogicalPlan merged = SPARK.sql(union(5, "SELECT #")).queryExecution().optimizedPlan();
    assertEquals(5, Rewrites.beforeRowsMoved(merged).orElseThrow().children().size());
  }

  @Test
  void sharesAScanWhereOrderCannotBeSeen() {
    scans.fires(summed(FILTERS)).leaving(1, LogicalRelation.class).leaving(1, Generate.class);
    scans.fires(FILTERS + " ORDER BY id LIMIT 3").leaving(1, LogicalRelation.class);
  }

  @Test
  void repeatsNoRowForExclusiveConditions() {
    scans
        .fires(summed(union(4, "SELECT d + # d FROM t WHERE id % 9 = #")))
        .leaving(0, Generate.class);
  }

  @Test
  void sharesAScanBetweenGroupedBranches() {
    scans
        .fires(union(4, "SELECT #, i, sum(d) FROM t WHERE id > # GROUP BY i") + " ORDER BY 1, 2")
        .leaving(1, Aggregate.class);
  }

  @Test
  void leavesOrderThatCanBeSeen() {
    scans.staysSilent(FILTERS);
    scans.staysSilent(summed("(" + FILTERS + " LIMIT 5)"));
    for (String function : List.of("first(id)", "collect_list(id)", "max(d)")) {
      scans.staysSilent("SELECT " + function + " FROM " + FILTERS);
    }
  }

  @Test
  void leavesAJoinItsEstimateOfRepeatedRows() {
    scans.staysSilent("SELECT count(*) FROM " + FILTERS + " JOIN other USING (id)");
    scans.fires(
        "SELECT count(*) FROM "
            + union(4, "SELECT id FROM t WHERE i = #")
            + " JOIN other USING (id)");
  }

  @Test
  void leavesConditionsThatMayFailOrAreRandom() {
    scans.staysSilent(summed(union(4, "SELECT d FROM t WHERE 1 / id > #")));
    scans.staysSilent(summed(union(4, "SELECT d FROM t WHERE rand(1) < 0.#5")));
    scans.staysSilent(summed(union(4, "SELECT rand(1) d FROM t WHERE id > #")));
  }

  @Test
  void leavesBranchesThatShareTooLittle() {
    scans.staysSilent(
        summed("(SELECT d FROM t WHERE id > 1 UNION ALL SELECT d FROM other WHERE id > 2)"));
    scans.staysSilent(
        summed("(SELECT d FROM t WHERE id > 1 UNION ALL SELECT double(m) FROM t WHERE i > 2)"));
    scans.staysSilent(summed(union(3, "SELECT d FROM parts WHERE i = #")));
    scans.fires(summed(union(3, "SELECT d FROM parts WHERE i = 1 AND id > #")));
  }

  @Test
  void leavesACachedBranchItsCache() {
    Dataset<Row> cached = SPARK.table("t").filter("id > 77").cache();
    scans
        .fires(
            counted(
                cached
                    .union(SPARK.table("t").filter("id > 1"))
                    .union(SPARK.table("t").filter("id > 2"))))
        .leaving(1, InMemoryRelation.class)
        .leaving(1, LogicalRelation.class);
    cached.unpersist();
  }

  @Test
  void leavesTwoListingsOfAFolderThatChanged() {
    String folder = new File(FOLDER, "growing").toString();
    SPARK.range(3).write().parquet(folder);
    Dataset<Row> before = SPARK.read().parquet(folder).filter("id > 0");
    scans.fires(counted(before.union(SPARK.read().parquet(folder).filter("id > 1"))));
    SPARK.range(3).write().mode("append").parquet(folder);
    scans.staysSilent(counted(before.union(SPARK.read().parquet(folder).filter("id > 1"))));
  }

  @Test
  void leavesCsvFilesWhoseBadRowsMatter() {
    String folder = new File(FOLDER, "csv").toString();
    SPARK.range(3).write().csv(folder);
    Dataset<Row> lenient = SPARK.read().schema("id int").csv(folder);
    Dataset<Row> strict = SPARK.read().schema("id int").option("mode", "FAILFAST").csv(folder);
    scans.fires(counted(lenient.filter("id > 0").union(lenient.filter("id > 1"))));
    scans.staysSilent(counted(strict.filter("id > 0").union(strict.filter("id > 1"))));
  }

  @Test
  void splitsAVeryWideUnionIntoAFewScans() {
    scans
        .fires(summed(union(130, "SELECT d FROM t WHERE id > #")))
        .leaving(3, LogicalRelation.class);
  }

  @Test
  void mergesTotals() {
    totals.fires(TOTALS).leaving(1, Aggregate.class).leaving(1, LogicalRelation.class);
  }

  @Test
  void leavesTotalsUnderALimit() {
    totals.staysSilent(TOTALS + " LIMIT 2");
    totals.fires(TOTALS + " LIMIT 21");
  }

  @Test
  void leavesGroupsDistinctCallsAndBranchesApart() {
    totals.staysSilent(union(4, "SELECT sum(d) FROM t WHERE id > # GROUP BY i"));
    totals.staysSilent(union(4, "SELECT count(DISTINCT d) FROM t WHERE id > #"));
    totals.staysSilent(
        union(
            2,
            "SELECT sum(d) FROM t WHERE id > # UNION ALL SELECT sum(d) FROM other WHERE id > #"));
  }
}
