package dev.skiff.internal.plan;

import com.google.common.base.Equivalence;
import com.google.common.collect.Iterables;
import dev.skiff.internal.analysis.UserCode;
import dev.skiff.internal.kernel.Inputs;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.UnionLoopRef;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.jspecify.annotations.Nullable;

/** Finds the costly subplans that a query has more than once, such as a CTE that is used twice. */
public final class Repeats {
  private final Map<Integer, Integer> counts = new HashMap<>();
  private final IdentityHashMap<LogicalPlan, Integer> shapes = new IdentityHashMap<>();
  private final Map<List<Object>, LogicalPlan> firsts = new HashMap<>();
  private final IdentityHashMap<LogicalPlan, LogicalPlan> originals = new IdentityHashMap<>();

  Repeats(LogicalPlan root) {
    if (!root.deterministic()) {
      refuseRepeatedDraws(root);
    }
    count(root);
    if (counts.size() < shapes.size()) {
      match(root);
    }
  }

  /** Returns a number that equal plans share, far more cheaply than canonicalising them. */
  public static int shape(LogicalPlan plan) {
    return shape(plan, Repeats::shape);
  }

  private static int shape(LogicalPlan plan, ToIntFunction<LogicalPlan> ofChild) {
    int shape = plan.getClass().hashCode();
    for (LogicalPlan child : Trees.children(plan)) {
      shape = 31 * shape + ofChild.applyAsInt(child);
    }
    return plan.children().isEmpty() ? 31 * shape + plan.output().size() : shape;
  }

  /** Returns the first of the copies that this subplan is one of, or null if it has none. */
  @Nullable LogicalPlan original(LogicalPlan plan) {
    return originals.get(plan);
  }

  private int count(LogicalPlan plan) {
    Plans.subqueryPlans(plan).forEach(this::count);
    int shape = shape(plan, this::count);
    if (plan instanceof Aggregate
        || plan instanceof Join
        || plan instanceof Window
        || plan instanceof RepartitionOperation) {
      shapes.put(plan, shape);
      counts.merge(shape, 1, Integer::sum);
    }
    return shape;
  }

  /** To Spark, two listings of a folder are equal even if files were added in between. */
  private static List<Object> identity(LogicalPlan plan) {
    List<Object> parts = new ArrayList<>(List.of(plan.canonicalized()));
    Trees.exists(
        plan,
        node -> {
          if (node instanceof LogicalRelation table
              && table.relation() instanceof HadoopFsRelation files) {
            parts.add(Equivalence.identity().wrap(files.location()));
          }
          parts.add(spelling(node));
          return false;
        });
    return parts;
  }

  /**
   * The canonical form forgets the order of operands, on which rounding depends, and fields' names.
   */
  private static List<Object> spelling(LogicalPlan node) {
    Inputs inputs =
        new Inputs(
            Trees.children(node).stream().flatMap(child -> Plans.output(child).stream()).toList());
    List<Object> spelling = new ArrayList<>();
    for (Expression part : Trees.parts(Trees.expressions(node), Expression.class)) {
      spelling.add(
          part instanceof Attribute column && inputs.contains(column)
              ? (Object) inputs.indexOf(column)
              : part instanceof Literal ? part : part.getClass());
      if (part instanceof Attribute || part instanceof Cast) {
        spelling.add(part.dataType());
      }
    }
    return spelling;
  }

  /**
   * Spark computes equal inputs of shuffles, broadcasts and subqueries once, and all else each
   * time. Which operators get one is up to its planner, and a function without a seed can tell.
   */
  private static void refuseRepeatedDraws(LogicalPlan root) {
    Set<LogicalPlan> seen = new HashSet<>();
    Trees.exists(
        root,
        node -> {
          boolean streams =
              node instanceof Project
                  || node instanceof Filter
                  || node instanceof Union
                  || node instanceof Generate
                  || node instanceof LocalLimit
                  || (node instanceof Repartition merge && !merge.shuffle());
          for (LogicalPlan input :
              Iterables.concat(
                  streams ? List.of() : Trees.children(node), Plans.subqueryPlans(node))) {
            if (!input.deterministic()
                && Trees.exists(input, Repeats::drawsWithoutSeed)
                && !seen.add(input.canonicalized())) {
              throw Refusal.unsupported(
                  "a nondeterministic function in a subplan that occurs twice");
            }
          }
          return false;
        });
  }

  private static boolean drawsWithoutSeed(LogicalPlan node) {
    return Trees.hasExpression(node, part -> UserCode.isItself(part) && !part.deterministic());
  }

  private void match(LogicalPlan plan) {
    // What reads a recursive CTE's last level has other rows at each level.
    if (counts.getOrDefault(shapes.get(plan), 0) > 1
        && plan.deterministic()
        && !Trees.exists(plan, UnionLoopRef.class::isInstance)) {
      LogicalPlan first = firsts.putIfAbsent(identity(plan), plan);
      if (first != null) {
        originals.put(first, first);
        originals.put(plan, first);
        return;
      }
    }
    Trees.children(plan).forEach(this::match);
    Plans.subqueryPlans(plan).forEach(this::match);
  }
}
