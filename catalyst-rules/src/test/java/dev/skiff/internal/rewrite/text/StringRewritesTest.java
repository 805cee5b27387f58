package dev.skiff.internal.rewrite.text;

import static dev.skiff.internal.optimizer.RewriteFixture.repeat;

import dev.skiff.internal.optimizer.RewriteFixture;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.RLike;
import org.apache.spark.sql.catalyst.expressions.RegExpReplace;
import org.apache.spark.sql.catalyst.expressions.StringSplit;
import org.apache.spark.sql.catalyst.expressions.Upper;
import org.junit.jupiter.api.Test;

class StringRewritesTest {
  private final RewriteFixture split = new RewriteFixture(new ReplaceSplitWithField());
  private final RewriteFixture regex = new RewriteFixture(new ReplaceRegexWithText());

  private static String select(String columns) {
    return "SELECT " + columns + " FROM t";
  }

  @Test
  void searchesForAField() {
    for (String field :
        List.of(
            "split(s, ',')[1]",
            "split(s, r'\\(')[0]",
            "get(split(s, '[(]'), 2)",
            "split(s, '::', 2)[1]",
            "element_at(split(s, ' '), -1)",
            "split(split(s, '[(]')[1], '[)]')[0]")) {
      split.fires(select(field)).leaving(0, StringSplit.class);
    }
  }

  @Test
  void searchesForSeveralFieldsOfASplitColumn() {
    split
        .fires("SELECT p[0], p[2] FROM (SELECT split(upper(s), ',') p FROM t)")
        .leaving(0, StringSplit.class)
        .leaving(1, Upper.class);
    split
        .fires("SELECT max(p[0]), min(p[2]) FROM (SELECT split(s, ',') p FROM t)")
        .leaving(0, StringSplit.class);
  }

  @Test
  void leavesASplitThatIsNeededAnyway() {
    split.staysSilent(select("split(s, ',')[0], size(split(s, ','))"));
    split.staysSilent("SELECT p[0], p FROM (SELECT split(s, ',') p FROM t)");
    split.staysSilent(select(repeat(7, ", ", "split(s, ',')[#]")));
  }

  @Test
  void leavesOtherSplits() {
    for (String field :
        List.of(
            "split(s, '|')[1]",
            "split(s, '')[1]",
            "split(s, ',+')[1]",
            "split(s, '^,')[1]",
            "split(s, s)[1]",
            "split(s, ',')[i]",
            "split(s, ',')[-1]",
            "split(s, ',', 2)[2]",
            "element_at(split(s, ','), -2)",
            "element_at(split(s, ',', 2), -1)",
            "split(s COLLATE UTF8_LCASE, 'a')[1]")) {
      split.staysSilent(select(field));
    }
  }

  @Test
  void searchesForPlainText() {
    for (String pattern : List.of("abc", "^a\\.b", "[$]x$", "^é$", "\\Qa*b\\E")) {
      regex.fires(select("s RLIKE r'" + pattern + "'")).leaving(0, RLike.class);
    }
    regex.fires(select("regexp_replace(s, '[(]', '')")).leaving(0, RegExpReplace.class);
  }

  @Test
  void leavesRealPatterns() {
    for (String pattern :
        List.of(
            "a.c", "a|b", "\\d", "[ab]", "[^a]", "(?i)a", "^", "a$b", "\uFFFD", "a".repeat(65))) {
      regex.staysSilent(select("s RLIKE r'" + pattern + "'"));
    }
    regex.staysSilent(select("s COLLATE UTF8_LCASE RLIKE 'a'"));
  }

  @Test
  void leavesOtherReplacements() {
    for (String arguments :
        List.of("'a', '$0'", "'a', r'\\n'", "'^a', ''", "'a', s", "'a', '', 2", "'', 'x'")) {
      regex.staysSilent(select("regexp_replace(s, " + arguments + ")"));
    }
  }
}
