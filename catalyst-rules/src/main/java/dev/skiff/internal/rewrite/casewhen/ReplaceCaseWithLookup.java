package dev.skiff.internal.rewrite.casewhen;

/**
 * Finds the branch of a CASE on constants in a hash table or an array.
 *
 * <pre>
 * CASE WHEN x = 1 THEN 'a' WHEN x IN (2, 3) THEN f(y) ... END   →   lookup(x, table, f(y))
 * </pre>
 *
 * <p>The first WHEN always evaluates the subject, the table gives the first branch that holds its
 * value, and only that result is computed. It would be wrong for a collated subject, where {@code
 * 'a'} can equal {@code 'A'}.
 */
public final class ReplaceCaseWithLookup extends CaseRewrite {
  @Override
  protected boolean admits(Keys keys) {
    return !keys.hasRanges();
  }

  @Override
  protected boolean claims(Keys keys) {
    return true;
  }
}
