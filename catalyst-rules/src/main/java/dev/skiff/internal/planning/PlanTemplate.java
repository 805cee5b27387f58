package dev.skiff.internal.planning;

import com.google.common.collect.Iterables;
import dev.skiff.internal.spark.Trees;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.CurrentOrigin;

/**
 * What some rules have made of one plan, to be filled in for another of its {@link Shape}. It holds
 * no source.
 *
 * @param constants every other literal that the rules have seen
 */
record PlanTemplate(
    LogicalPlan plan,
    List<ExprId> ids,
    List<ExprId> sources,
    List<Literal> parameters,
    Set<Literal> constants) {

  /**
   * Watches a plan as the rules change it. Spark's rules read a constant's value where it meets a
   * cast, a branch or another constant, and not where it is compared with a source's column. So if
   * each parameter stays there throughout, and equals no other constant, any value would have led
   * through the same steps.
   */
  static final class Recorder {
    private final Shape shape;
    private final Set<Literal> constants = new HashSet<>();
    private final Set<Literal> present = new HashSet<>();
    private boolean reusable = true;

    Recorder(Shape shape) {
      this.shape = shape;
    }

    void see(LogicalPlan plan) {
      present.clear();
      seeOperator(plan);
      reusable &= present.size() == shape.parameters.size();
    }

    private void seeOperator(LogicalPlan node) {
      Trees.expressions(node).forEach(root -> see(root, false));
      Trees.children(node).forEach(this::seeOperator);
    }

    private void see(Expression node, boolean facesColumn) {
      if (node instanceof Literal constant) {
        boolean parameter = indexOf(shape.parameters, constant) >= 0;
        (parameter ? present : constants).add(constant);
        reusable &= facesColumn || !parameter;
      } else if (node instanceof BinaryComparison comparison) {
        see(comparison.left(), shape.isSourceColumn(comparison.right()));
        see(comparison.right(), shape.isSourceColumn(comparison.left()));
      } else {
        Trees.children(node).forEach(child -> see(child, false));
      }
    }

    Optional<PlanTemplate> finish(LogicalPlan result) {
      List<ExprId> sources =
          shape.sources.stream()
              .filter(source -> source.output().nonEmpty())
              .map(PlanTemplate::firstId)
              .distinct()
              .toList();
      // Once more, since the rules may have added what cannot be filled in.
      if (!reusable
          || !Collections.disjoint(constants, shape.parameters)
          || sources.size() != shape.sources.size()
          || Shape.of(result).isEmpty()) {
        return Optional.empty();
      }
      LogicalPlan bare =
          Trees.rewriteUp(
              result,
              node -> true,
              node -> node.children().isEmpty() ? new StepCheck.Columns(node.output()) : node);
      return Optional.of(new PlanTemplate(bare, shape.ids(), sources, shape.parameters, constants));
    }
  }

  Optional<LogicalPlan> fill(Shape shape) {
    if (!Collections.disjoint(constants, shape.parameters)) {
      return Optional.empty();
    }
    List<ExprId> given = shape.ids();
    Map<ExprId, ExprId> renamed = new HashMap<>();
    IntStream.range(0, ids.size()).forEach(i -> renamed.put(ids.get(i), given.get(i)));
    UnaryOperator<ExprId> rename =
        id -> renamed.computeIfAbsent(id, madeByRule -> NamedExpression.newExprId());
    return Optional.of(
        Trees.rewriteUp(
            plan,
            node -> true,
            node ->
                node.children().isEmpty()
                    ? shape.sources.get(sources.indexOf(firstId(node)))
                    : Trees.mapExpressions(
                        node,
                        root ->
                            Trees.rewriteUp(
                                root, part -> true, part -> fill(part, shape, rename)))));
  }

  private Expression fill(Expression node, Shape shape, UnaryOperator<ExprId> rename) {
    if (node instanceof Literal constant) {
      int index = indexOf(parameters, constant);
      return index < 0 ? node : shape.parameters.get(index);
    } else if (node instanceof AttributeReference column) {
      return like(node, () -> column.withExprId(rename.apply(column.exprId())));
    } else if (node instanceof Alias alias) {
      return like(
          node,
          () ->
              new Alias(
                  alias.child(),
                  alias.name(),
                  rename.apply(alias.exprId()),
                  alias.qualifier(),
                  alias.explicitMetadata(),
                  alias.nonInheritableMetadataKeys()));
    } else if (node instanceof AggregateExpression call) {
      return like(
          node,
          () ->
              new AggregateExpression(
                  call.aggregateFunction(),
                  call.mode(),
                  call.isDistinct(),
                  call.filter(),
                  rename.apply(call.resultId())));
    }
    return node;
  }

  private static Expression like(Expression node, Supplier<Expression> maker) {
    Expression made = CurrentOrigin.withOrigin(node.origin(), maker::get);
    if (made != node) {
      made.copyTagsFrom(node);
    }
    return made;
  }

  private static ExprId firstId(LogicalPlan source) {
    return source.output().head().exprId();
  }

  @SuppressWarnings("ReferenceEquality")
  private static int indexOf(List<Literal> parameters, Literal constant) {
    return Iterables.indexOf(parameters, each -> each == constant);
  }
}
