package dev.skiff.internal.planning;

import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Trees;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.types.Metadata;
import org.jspecify.annotations.Nullable;

/**
 * Gives Spark's {@code CollapseProject} a head start on long chains of projections. That rule
 * merges from the bottom up, and at each step copies and examines every column made so far. Here a
 * column that passes through costs one look-up.
 *
 * <pre>
 * Project(a, b, b + 1 AS c) over Project(a, a * 2 AS d, b)   →   Project(a, b, b + 1 AS c)
 * </pre>
 *
 * <p>Only the lowest steps are merged, and only as far as every release would merge them, so the
 * rule goes on from a plan that it would have reached itself. A computed column that a step uses
 * twice ends the merging, even a constant one: copying it could double the plan at each step.
 */
final class ProjectChains {
  private static final int LEAST_STEPS = 4;

  private List<NamedExpression> columns = List.of();
  private Map<ExprId, Alias> made = Map.of();
  private final Set<ExprId> used = new HashSet<>();
  private boolean usedTwice;

  private ProjectChains() {}

  static LogicalPlan merge(LogicalPlan plan) {
    if (!plan.containsPattern(TreePattern.PROJECT())) {
      return plan;
    }
    List<Project> steps = new ArrayList<>();
    LogicalPlan below = plan;
    for (; below instanceof Project step; below = step.child()) {
      steps.add(step);
    }
    Collections.reverse(steps);
    LogicalPlan base = below.mapChildren(ProjectChains::merge);
    if (steps.size() >= LEAST_STEPS && takesNoProjection(below)) {
      ProjectChains merged = new ProjectChains();
      int count = 0;
      while (count < steps.size() && merged.add(steps.get(count))) {
        count++;
      }
      if (count > 1) {
        return stack(
            steps.subList(count, steps.size()), new Project(Scala.seq(merged.columns), base));
      }
    }
    return base == below ? plan : stack(steps, base);
  }

  /** The rule moves steps into an aggregate, and below a limit, one at a time. */
  private static boolean takesNoProjection(LogicalPlan node) {
    return node.children().isEmpty()
        || node instanceof Filter
        || node instanceof Join
        || node instanceof Union
        || node instanceof Sort
        || node instanceof Window
        || node instanceof Generate;
  }

  private static LogicalPlan stack(List<Project> lowestFirst, LogicalPlan base) {
    LogicalPlan plan = base;
    for (Project step : lowestFirst) {
      plan = Trees.withChild(step, plan);
    }
    return plan;
  }

  /** Merges the next step, or returns false and keeps the columns as they are. */
  private boolean add(Project step) {
    List<NamedExpression> next = Scala.list(step.projectList());
    Map<ExprId, Alias> nextMade = new HashMap<>(2 * next.size());
    used.clear();
    for (int i = 0; i < next.size(); i++) {
      Alias merged;
      if (next.get(i) instanceof AttributeReference column) {
        Alias source = use(column);
        if (source == null) {
          continue;
        }
        merged =
            source.name().equals(column.name()) ? source : (Alias) source.withName(column.name());
      } else if (next.get(i) instanceof Alias alias && isPlain(alias)) {
        merged = (Alias) alias.mapChildren(value -> Trees.replace(value, this::inlined));
      } else {
        return false;
      }
      next.set(i, merged);
      nextMade.put(merged.exprId(), merged);
    }
    if (!usedTwice) {
      columns = next;
      made = nextMade;
    }
    return !usedTwice;
  }

  /** Releases differ in what a merge does to metadata. */
  private static boolean isPlain(Alias alias) {
    return alias.deterministic()
        && !alias.containsPattern(TreePattern.PLAN_EXPRESSION())
        && alias.metadata().equals(Metadata.empty());
  }

  private Expression inlined(Expression part) {
    Alias source = part instanceof Attribute column ? use(column) : null;
    return source == null ? part : source.child();
  }

  private @Nullable Alias use(Attribute column) {
    Alias source = made.get(column.exprId());
    if (source != null
        && !(source.child() instanceof Attribute || source.child() instanceof Literal)) {
      usedTwice |= !used.add(column.exprId());
    }
    return source;
  }
}
