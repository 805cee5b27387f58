package dev.skiff.internal.rewrite.union;

import com.google.common.collect.Lists;
import dev.skiff.internal.analysis.Fallibility;
import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Nodes;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table once for all the branches of a union that filter it, or filter and group it alike.
 *
 * <pre>
 * Filter(p, t) UNION ALL Filter(q, t)   →   explode(matching_branches(p, q)) over Filter(p OR q, t)
 * </pre>
 *
 * <p>A row comes out once for each branch whose condition it meets, with that branch's columns, and
 * grouping adds the branch's number to the keys. The branches' rows get mixed, so it would be wrong
 * wherever their order shows: in {@code collect()}, under a LIMIT, or in {@code first}.
 */
public final class MergeFilteredScans extends UnionRewrite<MergeFilteredScans.Branch> {
  /** A scan, and what is selected from it or from an aggregate over it. */
  record Branch(ScanBranch scan, List<Expression> keys, List<Expression> results) {
    /** An aggregate computes its inputs and its calls for every row, wherever it stands. */
    boolean canFail() {
      return (keys.isEmpty() ? scan.columns().values() : results)
          .stream()
              .map(
                  value ->
                      Trees.replace(
                          value,
                          node ->
                              node instanceof AggregateExpression
                                  ? Expressions.attributeFor(node)
                                  : node))
              .anyMatch(value -> !Fallibility.isSafe(value));
    }
  }

  @Override
  @Nullable Branch read(LogicalPlan plan, LayoutSensitivity sensitivity) {
    if (sensitivity.seesOrder()) {
      return null;
    } else if (!(plan instanceof Aggregate aggregate)) {
      ScanBranch scan = ScanBranch.of(plan);
      return scan == null ? null : new Branch(scan, List.of(), List.copyOf(Plans.output(plan)));
    } else {
      ScanBranch scan = ScanBranch.of(aggregate.child());
      List<Expression> results =
          Lists.transform(
              Expressions.upcast(aggregate.aggregateExpressions()), Nodes::withoutAlias);
      return scan == null
              || aggregate.groupingExpressions().isEmpty()
              || Plans.mergesSessions(aggregate)
              || !results.stream().allMatch(ScanBranch::isMovable)
              || sensitivity.below(aggregate).seesOrder()
          ? null
          : new Branch(scan, Scala.list(aggregate.groupingExpressions()), List.copyOf(results));
    }
  }

  /** Groups must have the same keys and, apart from constants, the same results. */
  @Override
  Object key(Branch branch) {
    ScanBranch scan = branch.scan;
    if (branch.keys.isEmpty()) {
      return scan.key();
    }
    Function<Expression, Object> shape =
        value ->
            value instanceof Literal
                ? "constant"
                : scan.positional(Trees.substitute(value, scan.columns()));
    return List.of(
        scan.key(),
        scan.columns().values().stream().map(shape).collect(Collectors.toSet()),
        branch.keys.stream().map(shape).toList(),
        branch.results.stream().map(shape).toList());
  }

  @Override
  double weight(Branch branch) {
    return Math.max(branch.scan.weight(), 1.0 / MatchingBranches.MOST_CONDITIONS);
  }

  @Override
  @Nullable LogicalPlan merge(
      List<Branch> branches, List<Attribute> output, LayoutSensitivity sensitivity) {
    SharedScan scan = SharedScan.of(Lists.transform(branches, Branch::scan));
    // Spark's estimate does not count repeated rows, so it might broadcast far too many.
    if (scan == null || (sensitivity.joined() && !scan.areExclusive())) {
      return null;
    }
    // Without the union between, Spark would compute a column only for the rows that find a match.
    if (sensitivity.joined() && branches.stream().anyMatch(Branch::canFail)) {
      return null;
    }
    Attribute number = Expressions.attribute("branch", DataTypes.IntegerType, false);
    return branches.get(0).keys.isEmpty()
        ? select(branches, scan, number, output)
        : group(branches, scan, number, output);
  }

  private static LogicalPlan select(
      List<Branch> branches, SharedScan scan, Attribute number, List<Attribute> output) {
    List<Expression> columns = new ArrayList<>();
    for (int column = 0; column < output.size(); column++) {
      List<Expression> values = new ArrayList<>();
      for (int branch = 0; branch < branches.size(); branch++) {
        values.add(
            Trees.substitute(branches.get(branch).results.get(column), scan.columns(branch)));
      }
      columns.add(Nodes.alias(SharedScan.byNumber(number, values), output.get(column)));
    }
    boolean alike = Trees.references(columns).stream().noneMatch(number::semanticEquals);
    return Nodes.project(
        columns, alike && scan.areExclusive() ? scan.plan() : scan.numbered(number));
  }

  /** The first branch's aggregate serves for all, and only its constants vary. */
  private static LogicalPlan group(
      List<Branch> branches, SharedScan scan, Attribute number, List<Attribute> output) {
    List<Expression> inputs = new ArrayList<>(List.of(number));
    Map<ExprId, Attribute> renaming = new HashMap<>();
    scan.columns(0)
        .forEach(
            (id, value) -> {
              Alias input = Nodes.alias(value, "input");
              inputs.add(input);
              renaming.put(id, input.toAttribute());
            });
    List<Expression> keys = new ArrayList<>(List.of(number));
    branches.get(0).keys.forEach(key -> keys.add(Trees.substitute(key, renaming)));
    List<Expression> results = new ArrayList<>();
    for (Attribute column : output) {
      int position = results.size();
      List<Expression> values = Lists.transform(branches, branch -> branch.results.get(position));
      Expression value =
          values.get(0) instanceof Literal
              ? SharedScan.byNumber(number, values)
              : Trees.substitute(values.get(0), renaming);
      results.add(Nodes.alias(value, column));
    }
    return Nodes.aggregate(keys, results, Nodes.project(inputs, scan.numbered(number)));
  }
}
