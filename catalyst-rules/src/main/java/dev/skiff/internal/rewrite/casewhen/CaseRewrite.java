package dev.skiff.internal.rewrite.casewhen;

import com.google.common.collect.Lists;
import dev.skiff.internal.rewrite.ExpressionRewrite;
import dev.skiff.internal.spark.Nodes;
import dev.skiff.internal.spark.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.types.DataType;

/** Turns runs of consecutive WHENs that test one subject into {@link CaseLookup}s. */
abstract class CaseRewrite extends ExpressionRewrite {
  /** With fewer keys, trying each one is as fast as a table. */
  private static final int FEWEST_KEYS = 8;

  /** Keeps the generated method of a lookup far below the JVM's limit. */
  private static final int MOST_COMPUTED_RESULTS = 32;

  private record Run(int from, int to, List<KeyTest> tests) {}

  /** Whether a WHEN with these keys may be part of a run. */
  abstract boolean admits(Keys keys);

  /** Whether a run with all these keys is one for this rewrite. */
  abstract boolean claims(Keys keys);

  @Override
  protected final boolean mayMatch(TreeNode<?> tree) {
    return Cases.mayBeIn(tree);
  }

  @Override
  protected final Expression rewrite(Expression expression) {
    if (!Cases.isConditional(expression)) {
      return expression.mapChildren(this::visit);
    }
    Cases cases = Cases.of(expression);
    List<Run> runs = runs(cases.branches());
    return runs.isEmpty() ? visitParts(expression) : build(cases, runs, expression.dataType());
  }

  /** Does not read a nested ELSE again, which would take quadratic time. */
  private Expression visitParts(Expression conditional) {
    List<Expression> parts = Trees.children(conditional);
    for (int i = 0; i < parts.size(); i++) {
      Expression part = parts.get(i);
      boolean nested = i % 2 == 0 && i == parts.size() - 1 && Cases.isConditional(part);
      parts.set(i, nested ? visitParts(part) : visit(part));
    }
    return Trees.withChildren(conditional, parts);
  }

  private List<Run> runs(List<Map.Entry<Expression, Expression>> branches) {
    List<Run> runs = new ArrayList<>();
    for (int from = 0; from < branches.size() - 1; ) {
      List<KeyTest> tests = leadingTests(branches.subList(from, branches.size()));
      Keys all = Keys.union(Lists.transform(tests, KeyTest::keys));
      if (tests.size() > 1 && Math.max(tests.size(), all.size()) >= FEWEST_KEYS && claims(all)) {
        runs.add(new Run(from, from + tests.size(), tests));
      }
      from += Math.max(1, tests.size());
    }
    return runs;
  }

  private List<KeyTest> leadingTests(List<Map.Entry<Expression, Expression>> branches) {
    List<KeyTest> tests = new ArrayList<>();
    int computed = 0;
    for (Map.Entry<Expression, Expression> branch : branches) {
      KeyTest test = KeyTest.of(branch.getKey());
      computed += branch.getValue() instanceof Literal ? 0 : 1;
      if (test == null
          || !admits(test.keys())
          || computed > MOST_COMPUTED_RESULTS
          || (!tests.isEmpty() && !test.hasSubjectOf(tests.get(0)))) {
        break;
      }
      tests.add(test);
    }
    return tests;
  }

  /** Builds from the back, so that each part becomes the ELSE of the one before it. */
  private Expression build(Cases cases, List<Run> runs, DataType type) {
    List<Map.Entry<Expression, Expression>> branches = cases.branches();
    Expression rest = visit(cases.otherwise());
    int end = branches.size();
    for (Run run : Lists.reverse(runs)) {
      List<Expression> results = new ArrayList<>();
      branches.subList(run.from, run.to).forEach(branch -> results.add(visit(branch.getValue())));
      results.add(plain(branches.subList(run.to, end), rest));
      Expression subject = visit(run.tests.get(0).subject());
      rest = CaseLookup.of(subject, Lists.transform(run.tests, KeyTest::keys), results, type);
      end = run.from;
    }
    return plain(branches.subList(0, end), rest);
  }

  private Expression plain(List<Map.Entry<Expression, Expression>> branches, Expression otherwise) {
    return branches.isEmpty()
        ? otherwise
        : Nodes.caseWhen(
            branches.stream()
                .map(branch -> Map.entry(visit(branch.getKey()), visit(branch.getValue())))
                .toList(),
            otherwise);
  }
}
