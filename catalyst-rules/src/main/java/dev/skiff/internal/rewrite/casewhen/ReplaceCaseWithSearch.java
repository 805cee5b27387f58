package dev.skiff.internal.rewrite.casewhen;

/**
 * Finds the branch of a CASE on ranges by binary search.
 *
 * <pre>
 * CASE WHEN x &lt; 10 THEN 'a' WHEN x BETWEEN 5 AND 20 THEN 'b' ... END   →   lookup(x, table)
 * </pre>
 *
 * <p>The bounds cut the subject's values into stretches in which every WHEN has one answer, so the
 * ranges may overlap and come in any order. It would be wrong with Java's comparison of doubles, in
 * which NaN is not above infinity.
 */
public final class ReplaceCaseWithSearch extends CaseRewrite {
  @Override
  protected boolean admits(Keys keys) {
    return true;
  }

  @Override
  protected boolean claims(Keys keys) {
    return keys.hasRanges();
  }
}
