package dev.skiff.internal.optimizer;

import static dev.skiff.internal.optimizer.RewriteFixture.SPARK;
import static dev.skiff.internal.optimizer.RewriteFixture.withSetting;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.skiff.internal.rewrite.Rewrite;
import dev.skiff.internal.spark.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.junit.jupiter.api.Test;

class RewritesTest {
  private static final String TWO = "SELECT split(s, ',')[0] FROM t WHERE s RLIKE 'a'";
  private static final List<String> BOTH = List.of("ReplaceSplitWithField", "ReplaceRegexWithText");

  private static List<String> applied(String sql) {
    return Rewrites.applied(SPARK.sql(sql).queryExecution().optimizedPlan());
  }

  @Test
  void namesWhatFired() {
    assertEquals(BOTH, applied(TWO));
    assertEquals(List.of(), applied("SELECT s FROM t"));
  }

  @Test
  void reachesSubqueriesAndCommonTables() {
    assertEquals(BOTH, applied("SELECT (" + TWO + " LIMIT 1)"));
    assertEquals(
        BOTH, applied("WITH c AS (SELECT rand() r, * FROM (" + TWO + ")) SELECT * FROM c, c"));
  }

  @Test
  void obeysTheSwitches() {
    for (String key : List.of("spark.skiff.enabled", "spark.skiff.rules.enabled")) {
      assertEquals(List.of(), withSetting(key, "false", () -> applied(TWO)));
    }
  }

  @Test
  void anInvalidSwitchFailsQueriesButNotSet() {
    SPARK.sql("SET spark.skiff.rules.enabled = perhaps").collectAsList();
    assertThrows(IllegalArgumentException.class, () -> applied(TWO));
    SPARK.sql("RESET spark.skiff.rules.enabled").collectAsList();
    assertEquals(BOTH, applied(TWO));
  }

  @Test
  void excludesARewriteByEitherName() {
    for (String name :
        List.of(
            "dev.skiff.internal.rewrite.text.ReplaceSplitWithField",
            "a.B, ReplaceSplitWithField")) {
      assertEquals(
          List.of("ReplaceRegexWithText"),
          withSetting("spark.sql.optimizer.excludedRules", name, () -> applied(TWO)));
    }
  }

  @Test
  void outlivesTheUsersOwnListOfRules() {
    SPARK.experimental().extraOptimizations_$eq(Scala.seq(List.of()));
    assertEquals(BOTH, applied(TWO));
  }

  @Test
  void absorbsAFaultUnlessStrict() {
    Rewrite faulty =
        plan -> {
          throw new IllegalStateException("a fault");
        };
    LogicalPlan plan = SPARK.sql(TWO).queryExecution().optimizedPlan();
    SQLConf conf = new SQLConf();
    assertSame(plan, SQLConf.withExistingConf(conf, () -> Rewrites.run(faulty, plan)));
    conf.setConfString("spark.skiff.strict", "true");
    assertThrows(
        IllegalStateException.class,
        () -> SQLConf.withExistingConf(conf, () -> Rewrites.run(faulty, plan)));
  }

  @Test
  void newNodesHaveACanonicalFormAndJson() {
    String sql =
        "SELECT * FROM (SELECT rank() OVER (PARTITION BY i ORDER BY split(s, 'a')[0]) r FROM t) WHERE r = 1";
    var first = SPARK.sql(sql).queryExecution();
    var second = SPARK.sql(sql).queryExecution();
    assertTrue(first.optimizedPlan().sameResult(second.optimizedPlan()));
    assertTrue(first.sparkPlan().sameResult(second.sparkPlan()));
    assertTrue(first.optimizedPlan().toJSON().contains("GroupTopK"));
  }
}
