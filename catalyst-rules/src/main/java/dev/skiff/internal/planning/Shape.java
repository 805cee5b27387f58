package dev.skiff.internal.planning;

import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SupportQueryContext;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.LeftExistence;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.NumericType;
import org.jspecify.annotations.Nullable;
import scala.Enumeration;
import scala.Product;

/**
 * A plan apart from what changes in a loop: its expression ids, its sources, and its parameters,
 * which are the constants that its filters compare with the columns of those sources.
 */
final class Shape {
  private static final int MOST_TOKENS = 4000;
  private static final int LONGEST_TEXT = 2000;

  /** Equal for two plans of one shape. */
  final List<@Nullable Object> tokens = new ArrayList<>();

  final List<LogicalPlan> sources;
  final List<Literal> parameters = new ArrayList<>();

  private final Map<ExprId, Integer> ids = new LinkedHashMap<>();
  private final Set<ExprId> sourceColumns = new HashSet<>();
  private final IdentityHashMap<Expression, Literal> operands = new IdentityHashMap<>();

  private Shape(LogicalPlan plan) {
    sources = Scala.list(plan.collectLeaves());
    sources.forEach(source -> sourceColumns.addAll(Trees.ids(Scala.list(source.output()))));
  }

  /** Returns nothing for a plan with a part that may hide state, or whose rules read statistics. */
  static Optional<Shape> of(LogicalPlan plan) {
    Shape shape = new Shape(plan);
    return shape.addOperator(plan) && Set.copyOf(shape.parameters).size() == shape.parameters.size()
        ? Optional.of(shape)
        : Optional.empty();
  }

  /** Returns them in order of first appearance. */
  List<ExprId> ids() {
    return List.copyOf(ids.keySet());
  }

  boolean isSourceColumn(Expression node) {
    return node instanceof AttributeReference column && sourceColumns.contains(column.exprId());
  }

  /** Returns the plan with each parameter as the very object in {@link #parameters}. */
  LogicalPlan withParameters(LogicalPlan plan) {
    return Trees.rewriteUp(
        plan,
        node -> true,
        node ->
            node instanceof Filter
                ? Trees.mapExpressions(
                    node,
                    root ->
                        Trees.replace(
                            root, part -> operands.containsKey(part) ? operands.get(part) : part))
                : node);
  }

  private boolean addOperator(LogicalPlan node) {
    tokens.add(node.getClass());
    if (node instanceof LogicalRelation || node instanceof InMemoryRelation) {
      return !node.isStreaming() && node.outputOrdering().isEmpty() && add(node.output(), false);
    }
    boolean known =
        node instanceof Project
            || node instanceof Filter
            || node instanceof Aggregate
            || node instanceof Sort
            || node instanceof Window
            || node instanceof GlobalLimit
            || node instanceof LocalLimit
            || (node instanceof Join join && LeftExistence.unapply(join.joinType()).isEmpty());
    return known && addFields(node, node instanceof Filter);
  }

  private boolean addFields(Product node, boolean inFilter) {
    for (int i = 0; i < node.productArity(); i++) {
      if (!add(node.productElement(i), inFilter)) {
        return false;
      }
    }
    return true;
  }

  private boolean add(@Nullable Object part, boolean inFilter) {
    if (tokens.size() > MOST_TOKENS) {
      return false;
    } else if (part instanceof Expression expression) {
      return addExpression(expression, inFilter);
    } else if (part instanceof LogicalPlan child) {
      return addOperator(child);
    } else if (part instanceof scala.collection.Seq<?> parts) {
      tokens.add(parts.size());
      return parts.forall(each -> add(each, inFilter));
    } else if (part instanceof StackTraceElement[] frames) {
      return tokens.add(Arrays.asList(frames));
    } else if (part instanceof String text) {
      return text.length() <= LONGEST_TEXT && tokens.add(text);
    } else if (part == null
        || part instanceof Number
        || part instanceof Boolean
        || part instanceof DataType
        || part instanceof Metadata
        || part instanceof Enumeration.Value) {
      return tokens.add(part);
    }
    return part instanceof Product fields
        && !(part instanceof ExprId)
        && tokens.add(part.getClass())
        && addFields(fields, false);
  }

  private boolean addExpression(Expression node, boolean inFilter) {
    tokens.add(node.getClass());
    if (node instanceof AttributeReference column) {
      return addId(column.exprId()) && addFields(column, false) && add(column.qualifier(), false);
    } else if (node instanceof Literal constant) {
      return constant.dataType() instanceof AtomicType
          && String.valueOf(constant.value()).length() <= LONGEST_TEXT
          && tokens.add(constant);
    } else if (node instanceof Alias alias) {
      return !sourceColumns.contains(alias.exprId())
          && addId(alias.exprId())
          && addFields(alias, false)
          && add(alias.qualifier(), false)
          && add(alias.explicitMetadata(), false)
          && add(alias.nonInheritableMetadataKeys(), false);
    } else if (node instanceof AggregateExpression call) {
      return addId(call.resultId())
          && add(call.aggregateFunction(), false)
          && add(call.mode(), false)
          && add(call.isDistinct(), false)
          && add(call.filter(), false);
    } else if (inFilter && node instanceof BinaryComparison comparison) {
      return addOperand(comparison.left(), comparison.right())
          && addOperand(comparison.right(), comparison.left());
    }
    // An error's message has the function as it was spelt, and where it was called.
    return node.deterministic()
        && !node.stateful()
        && Gates.isSparks(node.getClass())
        && add(node.getTagValue(FunctionRegistry.FUNC_ALIAS()), false)
        && add(node.getTagValue(Cast.USER_SPECIFIED_CAST()).isDefined(), false)
        && (!(node instanceof SupportQueryContext) || add(node.origin(), false))
        && addFields(node, inFilter);
  }

  private boolean addId(ExprId id) {
    return tokens.add(ids.computeIfAbsent(id, absent -> ids.size()));
  }

  private boolean addOperand(Expression operand, Expression other) {
    Literal value = isSourceColumn(other) ? valueOf(operand) : null;
    if (value == null) {
      return addExpression(operand, false);
    }
    operands.put(operand, value);
    parameters.add(value);
    return tokens.add(value.dataType());
  }

  /** The rules treat null and the two truth values each in its own way, so those are left out. */
  private static @Nullable Literal valueOf(Expression operand) {
    Expression inner = operand;
    while (inner instanceof Cast cast) {
      inner = cast.child();
    }
    DataType type = operand.dataType();
    if (!(inner instanceof Literal)
        || !(type instanceof NumericType
            || type instanceof DatetimeType
            || Values.isPlainString(type))) {
      return null;
    }
    try {
      Literal value =
          operand instanceof Literal same ? same : new Literal(operand.eval(null), type);
      return value.value() == null ? null : value;
    } catch (RuntimeException forSparkToRaise) {
      return null;
    }
  }
}
