package dev.skiff.internal.rewrite.casewhen;

import dev.skiff.internal.rewrite.Rewrite;
import dev.skiff.internal.spark.Nodes;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Scala;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.jspecify.annotations.Nullable;

/**
 * Composes a stack of projections that each replace some values of a column.
 *
 * <pre>
 * withColumn(c, when(c = 1, 2).otherwise(c))
 *   .withColumn(c, when(c = 2, 3).otherwise(c))   →   lookup(c, {1: 3, 2: 3}, c)
 * </pre>
 *
 * <p>Each step is a function from constants to constants that leaves other values alone, and so is
 * their composition. It would be wrong to join the steps into one CASE, which here would turn 1
 * into 2.
 */
public final class CollapseReplacementChain implements Rewrite {
  private static final int FEWEST_STEPS = 4;

  /** A column as a column of the operator's input, with a new value for some single keys. */
  private record Step(Attribute source, Map<Keys, Literal> replacements) {}

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!Cases.mayBeIn(plan)) {
      return plan;
    }
    List<Map<ExprId, Step>> stack = new ArrayList<>();
    LogicalPlan base = plan;
    for (Map<ExprId, Step> steps = steps(base); steps != null; steps = steps(base)) {
      stack.add(steps);
      base = ((Project) base).child();
    }
    if (stack.size() < FEWEST_STEPS) {
      return plan.mapChildren(this::apply);
    }
    return Nodes.project(
        Plans.output(plan).stream().map(column -> compose(column, stack)).toList(), apply(base));
  }

  /** Works from the last step to the first, so that each key is touched once. */
  private static Expression compose(Attribute column, List<Map<ExprId, Step>> stack) {
    Attribute source = column;
    Map<Keys, Literal> composed = new LinkedHashMap<>();
    for (Map<ExprId, Step> steps : stack) {
      Step step = Objects.requireNonNull(steps.get(source.exprId()));
      Map<Keys, Literal> through = new LinkedHashMap<>(step.replacements);
      through.replaceAll(
          (key, value) -> composed.getOrDefault(Keys.of(value.value(), value.dataType()), value));
      composed.putAll(through);
      source = step.source;
    }
    if (composed.isEmpty()) {
      return source.exprId().equals(column.exprId()) ? column : Nodes.alias(source, column);
    }
    List<Expression> results = new ArrayList<>(composed.values());
    results.add(source);
    return Nodes.alias(
        CaseLookup.of(source, List.copyOf(composed.keySet()), results, column.dataType()), column);
  }

  /** Returns null unless the node only passes on, renames and replaces. */
  private static @Nullable Map<ExprId, Step> steps(LogicalPlan node) {
    if (!(node instanceof Project project)) {
      return null;
    }
    Map<ExprId, Step> steps = new HashMap<>();
    for (NamedExpression column : Scala.list(project.projectList())) {
      Step step = step(Nodes.withoutAlias((Expression) column));
      if (step == null) {
        return null;
      }
      steps.put(column.exprId(), step);
    }
    return steps;
  }

  private static @Nullable Step step(Expression value) {
    Cases cases = Cases.of(value);
    if (!(cases.otherwise() instanceof Attribute source)) {
      return null;
    }
    Map<Keys, Literal> replacements = new LinkedHashMap<>();
    for (Map.Entry<Expression, Expression> branch : cases.branches()) {
      KeyTest test = KeyTest.of(branch.getKey());
      if (test == null
          || !test.subject().semanticEquals(source)
          || test.keys().hasRanges()
          || !(branch.getValue() instanceof Literal replacement)) {
        return null;
      }
      test.keys().parts().forEach(key -> replacements.putIfAbsent(key, replacement));
    }
    return new Step(source, replacements);
  }
}
