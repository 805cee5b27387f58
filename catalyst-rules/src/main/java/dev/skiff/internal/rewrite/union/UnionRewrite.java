package dev.skiff.internal.rewrite.union;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.skiff.internal.rewrite.Rewrite;
import dev.skiff.internal.spark.Nodes;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.jspecify.annotations.Nullable;

/** A rewrite that merges branches of a UNION ALL, as far as the operators above cannot tell. */
abstract class UnionRewrite<B> implements Rewrite {
  /** Reads a branch, or returns null if it is none for this rewrite. */
  abstract @Nullable B read(LogicalPlan branch, LayoutSensitivity sensitivity);

  /** Branches can be merged if their keys are equal. */
  abstract Object key(B branch);

  /** How much of a merged plan's room for generated code a branch takes, from zero to one. */
  abstract double weight(B branch);

  /** Returns a plan with these columns and the rows of all the branches, or null to leave them. */
  abstract @Nullable LogicalPlan merge(
      List<B> branches, List<Attribute> output, LayoutSensitivity sensitivity);

  private final class Group {
    final List<Integer> positions = new ArrayList<>();
    final List<B> branches = new ArrayList<>();
    double weight;
  }

  @Override
  public final LogicalPlan apply(LogicalPlan plan) {
    return visit(plan, LayoutSensitivity.RESULT);
  }

  private LogicalPlan visit(LogicalPlan plan, LayoutSensitivity sensitivity) {
    if (!plan.containsPattern(TreePattern.UNION())) {
      return plan;
    }
    LayoutSensitivity below = sensitivity.below(plan);
    LogicalPlan node = plan.mapChildren(child -> visit(child, below));
    return node instanceof Union union && !sensitivity.seesPartitions()
        ? rewrite(union, sensitivity)
        : node;
  }

  private LogicalPlan rewrite(Union union, LayoutSensitivity sensitivity) {
    List<LogicalPlan> children = Trees.children(union);
    List<@Nullable LogicalPlan> result = new ArrayList<>(children);
    for (Group group : groups(children, sensitivity)) {
      if (group.branches.size() > 1) {
        List<Attribute> output =
            Plans.output(Nodes.union(Lists.transform(group.positions, children::get)));
        boolean distinct =
            output.stream().map(Attribute::exprId).distinct().count() == output.size();
        LogicalPlan merged = distinct ? merge(group.branches, output, sensitivity) : null;
        if (merged != null) {
          group.positions.forEach(position -> result.set(position, null));
          result.set(group.positions.get(0), merged);
        }
      }
    }
    List<LogicalPlan> branches = result.stream().filter(Objects::nonNull).toList();
    return branches.size() == children.size()
        ? union
        : branches.size() == 1 ? branches.get(0) : Nodes.union(branches);
  }

  /** Where order can be seen, only neighbours share a group. */
  private List<Group> groups(List<LogicalPlan> children, LayoutSensitivity sensitivity) {
    List<Group> groups = new ArrayList<>();
    Map<Object, Group> open = new HashMap<>();
    for (int position = 0; position < children.size(); position++) {
      B branch = read(children.get(position), sensitivity);
      if (branch == null) {
        continue;
      }
      Object key =
          List.of(
              key(branch),
              Lists.transform(Plans.output(children.get(position)), Attribute::dataType));
      Group group = open.get(key);
      double weight = weight(branch);
      if (group == null
          || group.weight + weight > 1
          || (sensitivity.seesOrder() && Iterables.getLast(group.positions) != position - 1)) {
        group = new Group();
        groups.add(group);
        open.put(key, group);
      }
      group.positions.add(position);
      group.branches.add(branch);
      group.weight += weight;
    }
    return groups;
  }

  @Override
  public final boolean movesRows() {
    return true;
  }
}
