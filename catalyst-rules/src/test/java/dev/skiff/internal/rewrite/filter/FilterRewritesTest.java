package dev.skiff.internal.rewrite.filter;

import dev.skiff.internal.optimizer.RewriteFixture;
import org.junit.jupiter.api.Test;

class FilterRewritesTest {
  private final RewriteFixture bounds = new RewriteFixture(new DropWeakerBounds());

  private static String between(String conjunct) {
    return "SELECT * FROM t WHERE d > 1 AND " + conjunct + " AND d > 2";
  }

  @Test
  void nineteenDigitsMayOverflowABigint() {
    bounds.fires(between("bigint(try_cast(m AS DECIMAL(18, 0))) > id"));
    bounds.staysSilent(between("bigint(try_cast(m AS DECIMAL(19, 0))) > id"));
  }

  @Test
  void aColumnThatCanFailIsComputedWhereItIsFirstRead() {
    String sql = "SELECT * FROM (SELECT d, rand(), %s x FROM t) WHERE d > 1 AND x > 0 AND d > 2";
    bounds.fires(sql.formatted("d * 2"));
    bounds.staysSilent(sql.formatted("1 / d"));
  }
}
