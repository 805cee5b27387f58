package dev.skiff.internal.udf.python;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import dev.skiff.internal.spark.Nodes;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.udf.Terms;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.IsNaN;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.NumericType;

/**
 * Gives names to the values that a translation computes. A function may use a variable many times,
 * and written out as a tree that would grow exponentially.
 */
public final class Bindings {
  /** A test or cast of this size is cheap to repeat, and other rewrites want to see it. */
  private static final int MOST_REPEATED_NODES = 16;

  private final Map<Key, Alias> names = new LinkedHashMap<>();

  /** Spark's literals 0.0 and -0.0 are equal, and only their hashes tell them apart. */
  private record Key(Expression value, int hash) {}

  /** Returns an expression with the same value that is cheap to repeat. */
  Expression name(Expression value) {
    if (value.children().isEmpty()
        || (Terms.fits(value, MOST_REPEATED_NODES) && !Trees.exists(value, Bindings::takesTime))) {
      return value;
    }
    return names
        .computeIfAbsent(new Key(value, value.hashCode()), key -> Nodes.alias(value, "step"))
        .toAttribute();
  }

  private static boolean takesTime(Expression node) {
    return !(node.children().isEmpty()
        || node instanceof And
        || node instanceof Or
        || node instanceof Not
        || node instanceof BinaryComparison
        || node instanceof IsNull
        || node instanceof IsNotNull
        || node instanceof IsNaN
        || node instanceof GetStructField
        || (node instanceof Cast && node.dataType() instanceof NumericType));
  }

  /**
   * Adds some columns to a plan. A value that is used once is written in place, and the others are
   * computed by select lists below, which Spark's generated code turns into local variables.
   */
  public LogicalPlan compute(List<Alias> columns, LogicalPlan input) {
    Multiset<ExprId> uses = HashMultiset.create();
    columns.forEach(column -> count(column, uses));
    List<Alias> all = List.copyOf(names.values());
    Lists.reverse(all)
        .forEach(
            step -> {
              if (uses.contains(step.exprId())) {
                count(step, uses);
              }
            });
    Map<ExprId, Expression> inPlace = new HashMap<>();
    Map<ExprId, Integer> depths = new HashMap<>();
    SortedMap<Integer, List<Alias>> layers = new TreeMap<>();
    for (Alias step : all) {
      if (uses.count(step.exprId()) == 1) {
        inPlace.put(step.exprId(), Trees.substitute(step.child(), inPlace));
      } else if (uses.contains(step.exprId())) {
        Alias shared = finish(step, inPlace);
        int depth =
            1
                + Trees.references(shared).stream()
                    .mapToInt(read -> depths.getOrDefault(read.exprId(), 0))
                    .max()
                    .orElse(0);
        depths.put(step.exprId(), depth);
        layers.computeIfAbsent(depth, first -> new ArrayList<>()).add(shared);
      }
    }
    LogicalPlan plan = input;
    for (List<Alias> layer : layers.values()) {
      plan = append(Plans.output(plan), layer, plan);
    }
    return append(
        Plans.output(input),
        columns.stream().map(column -> finish(column, inPlace)).toList(),
        plan);
  }

  private static Alias finish(Alias column, Map<ExprId, Expression> inPlace) {
    return Nodes.alias(
        Terms.withCases(Trees.substitute(column.child(), inPlace)), column.toAttribute());
  }

  private static LogicalPlan append(List<Attribute> kept, List<Alias> added, LogicalPlan input) {
    return Nodes.project(
        ImmutableList.<Expression>builder().addAll(kept).addAll(added).build(), input);
  }

  private static void count(Expression expression, Multiset<ExprId> uses) {
    Trees.forEach(
        expression,
        node -> {
          if (node instanceof Attribute column) {
            uses.add(column.exprId());
          }
        });
  }
}
