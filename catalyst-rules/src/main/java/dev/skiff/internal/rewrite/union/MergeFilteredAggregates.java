package dev.skiff.internal.rewrite.union;

import com.google.common.collect.Lists;
import dev.skiff.internal.analysis.Fallibility;
import dev.skiff.internal.spark.Nodes;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table once for neighbouring branches of a union that each sum it up in one row.
 *
 * <pre>
 * SELECT sum(a) FROM t WHERE p UNION ALL SELECT max(b) FROM t WHERE q
 *   →   Expand([x], [y]) over SELECT sum(a) FILTER (p) x, max(b) FILTER (q) y FROM t WHERE p OR q
 * </pre>
 *
 * <p>Each function sees the same rows in the same order as before, and the one row of results is
 * spread into a row for each branch, in their order. With GROUP BY it would be wrong: a branch
 * would get a row for a group that only another branch has.
 */
public final class MergeFilteredAggregates extends UnionRewrite<MergeFilteredAggregates.Branch> {
  record Branch(ScanBranch scan, List<Expression> results, List<AggregateExpression> calls) {}

  /** Under a limit, Spark may never compute a later branch, and so never meet its errors. */
  @Override
  @Nullable Branch read(LogicalPlan plan, LayoutSensitivity sensitivity) {
    if (sensitivity.limited()
        || !((plan instanceof Project project ? project.child() : plan)
            instanceof Aggregate aggregate)
        || aggregate.groupingExpressions().nonEmpty()) {
      return null;
    }
    ScanBranch scan = ScanBranch.of(aggregate.child());
    Map<ExprId, Expression> totals = new LinkedHashMap<>();
    Scala.list(aggregate.aggregateExpressions())
        .forEach(total -> totals.put(total.exprId(), Nodes.withoutAlias((Expression) total)));
    List<Expression> results =
        Trees.expressions(plan).stream()
            .map(Nodes::withoutAlias)
            .map(result -> plan == aggregate ? result : Trees.substitute(result, totals))
            .toList();
    List<AggregateExpression> calls = Trees.parts(totals.values(), AggregateExpression.class);
    return scan != null
            && !calls.isEmpty()
            && results.stream().allMatch(ScanBranch::isMovable)
            && calls.stream()
                .allMatch(
                    call ->
                        !call.isDistinct()
                            && call.aggregateFunction() instanceof DeclarativeAggregate)
        ? new Branch(scan, results, calls)
        : null;
  }

  /**
   * A buffer that holds a string takes Spark's slower operator, and would take the others along.
   */
  @Override
  Object key(Branch branch) {
    return List.of(
        branch.scan.key(),
        buffers(branch).allMatch(field -> UnsafeRow.isMutable(field.dataType())));
  }

  /** Spark generates no code for an operator with too many fields. */
  @Override
  double weight(Branch branch) {
    long fields = Math.max(buffers(branch).count(), branch.scan.columns().size() + 1L);
    return Math.max(branch.scan.weight(), (double) fields / SQLConf.get().wholeStageMaxNumFields());
  }

  private static Stream<AttributeReference> buffers(Branch branch) {
    return branch.calls.stream()
        .flatMap(call -> Scala.list(call.aggregateFunction().aggBufferAttributes()).stream());
  }

  @Override
  @Nullable LogicalPlan merge(
      List<Branch> branches, List<Attribute> output, LayoutSensitivity sensitivity) {
    SharedScan scan = SharedScan.of(Lists.transform(branches, Branch::scan));
    if (scan == null) {
      return null;
    }
    Columns inputs = new Columns("input");
    Columns values = new Columns("value");
    List<List<Expression>> rows = new ArrayList<>();
    for (Branch branch : branches) {
      Expression condition = scan.condition(rows.size());
      Map<ExprId, Expression> renaming = new HashMap<>();
      scan.columns(rows.size())
          .forEach((id, value) -> renaming.put(id, inputs.add(onlyIf(condition, value))));
      Expression wanted = inputs.add(condition);
      Map<Expression, Attribute> taken = new HashMap<>();
      UnaryOperator<Expression> takeCall =
          node ->
              node instanceof AggregateExpression
                  ? taken.computeIfAbsent(
                      node,
                      call ->
                          values.add(
                              Nodes.filtered(
                                  (AggregateExpression) Trees.substitute(call, renaming), wanted)))
                  : node;
      rows.add(branch.results.stream().map(result -> Trees.replace(result, takeCall)).toList());
    }
    LogicalPlan input = Nodes.project(inputs.definitions(), scan.plan());
    return Nodes.expand(rows, output, Nodes.aggregate(List.of(), values.definitions(), input));
  }

  /** A computed column may fail on the rows of other branches. */
  private static Expression onlyIf(Expression condition, Expression value) {
    return Fallibility.isSafe(value)
        ? value
        : new If(condition, value, new Literal(null, value.dataType()));
  }

  /** A select list in which each value is computed once. */
  private static final class Columns {
    private final String name;
    private final Map<Expression, Alias> byValue = new LinkedHashMap<>();

    Columns(String name) {
      this.name = name;
    }

    Attribute add(Expression value) {
      return byValue.computeIfAbsent(value, key -> Nodes.alias(value, name)).toAttribute();
    }

    List<Alias> definitions() {
      return List.copyOf(byValue.values());
    }
  }
}
