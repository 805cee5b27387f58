package dev.skiff.internal.rewrite.sliding;

import dev.skiff.internal.optimizer.RewriteFixture;
import org.junit.jupiter.api.Test;

class WindowRewritesTest {
  private final RewriteFixture slide = new RewriteFixture(new SlideWindowAggregates());

  private static String over(String calls, String frame) {
    return "SELECT "
        + calls
        + " FROM t WINDOW o AS (ORDER BY id), w AS (ORDER BY id "
        + frame
        + ")";
  }

  @Test
  void marksEachCallThatSlides() {
    slide
        .fires(
            over(
                "sum(m) OVER w, corr(d, i) OVER w, first(s) OVER o, rank() OVER o",
                "ROWS 30 PRECEDING"))
        .leaving(2, Sliding.class);
    slide.fires(over("max(s) OVER w", "RANGE BETWEEN 2 FOLLOWING AND UNBOUNDED FOLLOWING"));
    slide.fires(over("avg(d) OVER w", "ROWS 2 PRECEDING"));
  }

  @Test
  void leavesWhatSparkDoesAsWell() {
    slide.staysSilent(over("sum(d) OVER w", "ROWS UNBOUNDED PRECEDING"));
  }

  @Test
  void leavesWhatItCannotCompute() {
    slide.staysSilent(over("collect_list(d) OVER w, skewness(d) OVER w", "ROWS 30 PRECEDING"));
    slide.staysSilent(over("sum(d) OVER w, first(s) OVER w", "ROWS 30 PRECEDING"));
    slide.staysSilent(over("sum(d) OVER w", "ROWS 2000000000 PRECEDING"));
  }
}
