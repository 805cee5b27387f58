package dev.skiff.internal.rewrite.casewhen;

import static dev.skiff.internal.optimizer.RewriteFixture.SPARK;
import static dev.skiff.internal.optimizer.RewriteFixture.repeat;
import static org.apache.spark.sql.functions.expr;

import com.google.common.collect.Maps;
import dev.skiff.internal.optimizer.RewriteFixture;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.junit.jupiter.api.Test;

class CaseRewritesTest {
  private final RewriteFixture lookup = new RewriteFixture(new ReplaceCaseWithLookup());
  private final RewriteFixture search = new RewriteFixture(new ReplaceCaseWithSearch());
  private final RewriteFixture chain = new RewriteFixture(new CollapseReplacementChain());
  private final RewriteFixture lists = new RewriteFixture(new MergeInLists());

  private static String select(int branches, String branch) {
    return "SELECT CASE " + repeat(branches, " ", branch) + " END FROM t";
  }

  private static LogicalPlan steps(int count, String column, String step) {
    Dataset<Row> frame = SPARK.table("t");
    for (int i = 0; i < count; i++) {
      frame = frame.withColumn(column, expr(step.replace("#", String.valueOf(i))));
    }
    return frame.queryExecution().optimizedPlan();
  }

  @Test
  void looksUpKeysOfEachType() {
    for (String test :
        List.of("id = #", "# <=> i", "d = #.5", "m = #", "s = 'k#'", "i IN (#, 1#)")) {
      lookup.fires(select(8, "WHEN " + test + " THEN 'v#'")).leaving(0, CaseWhen.class);
    }
  }

  @Test
  void keepsOtherBranchesAroundALookup() {
    lookup
        .fires(
            "SELECT CASE WHEN b THEN 0 "
                + repeat(8, " ", "WHEN i = # THEN id + #")
                + " WHEN d > 1 THEN 1 END FROM t")
        .leaving(1, CaseLookup.class)
        .leaving(2, CaseWhen.class);
  }

  @Test
  void looksUpNestedBranchesAndReplacements() {
    lookup.fires(steps(10, "s", "if(i = #, 'v#', s)")).leaving(0, If.class);
    Map<String, String> replacements =
        Maps.toMap(List.of(repeat(9, ",", "k#").split(",")), key -> key + "!");
    lookup.fires(SPARK.table("t").na().replace("s", replacements).queryExecution().optimizedPlan());
  }

  @Test
  void leavesFewBranches() {
    lookup.staysSilent(select(7, "WHEN i = # THEN 'v#'"));
    search.staysSilent(select(7, "WHEN d < # THEN 'v#'"));
  }

  @Test
  void leavesCollatedWideAndRandomSubjects() {
    lookup.staysSilent(select(9, "WHEN s COLLATE UTF8_LCASE = 'k#' THEN #"));
    lookup.staysSilent(select(9, "WHEN m * m = # THEN #"));
    lookup.staysSilent(select(9, "WHEN int(rand(1) * 9) = # THEN #"));
  }

  @Test
  void leavesBranchesOnOtherSubjectsOrWithoutConstants() {
    lookup.staysSilent(select(9, "WHEN i = # THEN 1 WHEN id = # THEN 2"));
    lookup.staysSilent(select(9, "WHEN id = i + # THEN #"));
  }

  @Test
  void leavesLongListsOfDoubles() {
    lookup.staysSilent(select(3, "WHEN d IN (" + repeat(12, ", ", "#D") + ") AND b THEN 1"));
    lookup.staysSilent(select(3, "WHEN d IN (1,2,3,4,5,6,7,8,9,10,11,2#) THEN #"));
  }

  @Test
  void searchesRanges() {
    for (String test :
        List.of("d < #", "1# - 30 >= id", "m BETWEEN #0 AND #9", "i < # OR i IS NULL")) {
      search.fires(select(8, "WHEN " + test + " THEN 'v#'")).leaving(0, CaseWhen.class);
    }
  }

  @Test
  void leavesRangesOfStrings() {
    search.staysSilent(select(9, "WHEN s < 'k#' THEN #"));
  }

  @Test
  void composesAChainOfReplacements() {
    chain.fires(steps(10, "i", "CASE WHEN i = # THEN # + 1 ELSE i END")).leaving(1, Project.class);
  }

  @Test
  void leavesShortChainsAndOtherSteps() {
    chain.staysSilent(steps(3, "i", "if(i = #, 7, i)"));
    chain.staysSilent(steps(6, "i", "if(i = #, i + 1, i)"));
    chain.staysSilent(steps(6, "i", "if(i > #, 0, i)"));
  }

  @Test
  void mergesLists() {
    String or = repeat(12, " OR ", "id IN (#, 10#)");
    lists.fires("SELECT " + or + " FROM t").leaving(0, In.class);
    lists.fires("SELECT * FROM t WHERE " + or).leaving(1, CaseLookup.class).leaving(12, In.class);
  }

  @Test
  void leavesShortListsNullsAndOtherColumns() {
    lists.staysSilent("SELECT " + repeat(11, " OR ", "id IN (#, 10#)") + " FROM t");
    lists.staysSilent("SELECT " + repeat(12, " OR ", "id IN (#, 10#, NULL)") + " FROM t");
    lists.staysSilent("SELECT " + repeat(12, " OR ", "id IN (#, 10#) OR i = #") + " FROM t");
  }
}
