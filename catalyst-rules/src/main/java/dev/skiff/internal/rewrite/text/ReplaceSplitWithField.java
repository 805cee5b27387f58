package dev.skiff.internal.rewrite.text;

import dev.skiff.internal.analysis.PlainPattern;
import dev.skiff.internal.rewrite.ExpressionRewrite;
import dev.skiff.internal.rewrite.Rewrite;
import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Nodes;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.Values;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.ElementAt;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetArrayItem;
import org.apache.spark.sql.catalyst.expressions.StringSplit;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.jspecify.annotations.Nullable;

/**
 * Searches for the one field of a split that is read.
 *
 * <pre>
 * split(s, '[|]')[2]   →   split_field(s, '|', 2)
 * </pre>
 *
 * <p>Plain text splits a string just where its bytes occur, from left to right. A search from the
 * end would be wrong: the last field of {@code x:::y} by {@code ::} is {@code :y}. A field that is
 * missing in ANSI mode, or is invalid UTF-8, goes to the original expression at run time.
 */
public final class ReplaceSplitWithField implements Rewrite {
  /** Each field is searched for from the start, so past this many one split is faster. */
  private static final int MOST_FIELDS = 6;

  /** Spark gives {@code split} and {@code element_at} no pattern to look for. */
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return Trees.rewriteUp(
        plan, node -> true, node -> ExpressionRewrite.isOpen(node) ? rewriteOperator(node) : node);
  }

  private static LogicalPlan rewriteOperator(LogicalPlan node) {
    if ((node instanceof Project || node instanceof Aggregate)
        && node.children().head() instanceof Project below) {
      node = inlineSplits(node, below);
    }
    if (!Trees.hasExpression(node, StringSplit.class::isInstance)) {
      return node;
    }
    Map<Expression, Uses> uses = new HashMap<>();
    Trees.expressions(node).forEach(root -> count(root, null, uses));
    return Trees.mapExpressions(node, root -> replace(root, uses));
  }

  /** How one operator reads one split. Spark computes it once for all of its readers. */
  private static final class Uses {
    private final Set<SplitField> fields = new HashSet<>();
    private boolean whole;

    void add(@Nullable SplitField field) {
      if (field == null) {
        whole = true;
      } else {
        fields.add(field);
      }
    }

    boolean areFewFields() {
      return !whole && fields.size() <= MOST_FIELDS;
    }
  }

  private static void count(
      Expression node, @Nullable Expression parent, Map<Expression, Uses> uses) {
    if (node instanceof StringSplit) {
      uses.computeIfAbsent(node.canonicalized(), split -> new Uses())
          .add(parent == null ? null : field(parent));
    }
    Trees.children(node).forEach(child -> count(child, node, uses));
  }

  private static Expression replace(Expression node, Map<Expression, Uses> uses) {
    SplitField field = field(node);
    if (field != null && Trees.children(node).get(0) instanceof StringSplit split) {
      if (Objects.requireNonNull(uses.get(split.canonicalized())).areFewFields()) {
        return Trees.withChildren(
            TextFunction.of(split.str(), field, node), List.of(replace(split.str(), uses)));
      }
    }
    return node.mapChildren(child -> replace(child, uses));
  }

  /**
   * Spark keeps a split that is read twice as a column of its own. This passes the string up in its
   * place, if every reader is about to become a search.
   */
  private static LogicalPlan inlineSplits(LogicalPlan reader, Project below) {
    Map<ExprId, Expression> splits = new HashMap<>();
    Map<ExprId, Alias> strings = new HashMap<>();
    List<Expression> inputs = Trees.expressions(below);
    for (Expression input : inputs) {
      if (input instanceof Alias alias
          && alias.child() instanceof StringSplit split
          && split.deterministic()) {
        Alias string = Nodes.alias(split.str(), alias.name());
        strings.put(alias.exprId(), string);
        splits.put(
            alias.exprId(),
            Trees.withChildren(split, List.of(string.toAttribute(), split.regex(), split.limit())));
      }
    }
    if (splits.isEmpty()) {
      return reader;
    }
    Map<Expression, Uses> uses = new HashMap<>();
    Trees.expressions(reader).forEach(root -> count(Trees.substitute(root, splits), null, uses));
    splits
        .values()
        .removeIf(split -> !uses.getOrDefault(split.canonicalized(), new Uses()).areFewFields());
    strings.keySet().retainAll(splits.keySet());
    inputs.replaceAll(
        input ->
            input instanceof Alias alias ? strings.getOrDefault(alias.exprId(), alias) : input);
    return Trees.mapExpressions(reader, root -> Trees.substitute(root, splits))
        .mapChildren(child -> Nodes.project(inputs, below.child()));
  }

  /** Returns the field that a node reads, if it is a constant one of a split by plain text. */
  private static @Nullable SplitField field(Expression node) {
    if (node instanceof GetArrayItem item
        && Expressions.constant(item.ordinal()) instanceof Integer index) {
      return index < 0 ? null : field(item.child(), index, item.failOnError());
    } else if (node instanceof ElementAt element
        && element.defaultValueOutOfBound().isEmpty()
        && Expressions.constant(element.right()) instanceof Integer position
        && (position > 0 || position == -1)) {
      return field(
          element.left(), position > 0 ? position - 1 : SplitField.LAST, element.failOnError());
    }
    return null;
  }

  private static @Nullable SplitField field(Expression array, int index, boolean mustExist) {
    if (!(array instanceof StringSplit split)
        || !Values.isPlainString(split.str().dataType())
        || !(Expressions.constant(split.limit()) instanceof Integer limit)
        || (limit > 0 && (index == SplitField.LAST || index >= limit))) {
      return null;
    }
    PlainPattern pattern = PlainPattern.of(split.regex());
    return pattern == null || pattern.isAnchored()
        ? null
        : new SplitField(pattern.text(), index, limit > 0 && index == limit - 1, mustExist);
  }
}
