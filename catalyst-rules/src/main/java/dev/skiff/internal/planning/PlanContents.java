package dev.skiff.internal.planning;

import com.google.common.collect.Iterables;
import dev.skiff.internal.spark.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.analysis.AnalysisContext;
import org.apache.spark.sql.catalyst.analysis.Star;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SpecialFrameBoundary;
import org.apache.spark.sql.catalyst.expressions.WindowFrame;
import org.apache.spark.sql.catalyst.expressions.WindowSpec;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.LeafNode;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.VariantType;
import scala.Enumeration;
import scala.collection.immutable.Seq;

/**
 * What one version of a plan consists of. Each part is worked out when a gate first asks for it.
 */
final class PlanContents {
  /** What a gate can ask beyond classes and patterns. */
  @SuppressWarnings("ImmutableEnumChecker") // The tests have no state.
  enum Fact {
    /** Any plan. The rule is still not run twice on the same one. */
    ALWAYS(contents -> true),
    /** The plan is a stream's, or has an operator that {@code gates.txt} does not call common. */
    UNCOMMON(contents -> !contents.common),
    /** Something is not resolved yet. */
    UNRESOLVED(contents -> !contents.plan.resolved()),
    /** An operator has several inputs. */
    BRANCHING(contents -> contents.anyOperator(node -> node.children().size() > 1)),
    /** An operator reads a column that its inputs do not give. */
    DANGLING(
        contents ->
            contents.anyOperator(
                node ->
                    node.resolved()
                        && node.children().nonEmpty()
                        && node.missingInput().nonEmpty())),
    /** An expression does more than name a column or a value. */
    COMPUTED(
        contents ->
            contents.anyExpression(
                node ->
                    !(node instanceof Attribute
                        || node instanceof Alias
                        || node instanceof Literal
                        || node instanceof SortOrder
                        || node instanceof Star))),
    /** An expression is constant, and not a literal yet. */
    FOLDABLE(
        contents -> contents.anyExpression(node -> !(node instanceof Literal) && node.foldable())),
    NONDETERMINISTIC(
        contents -> contents.anyExpression(node -> !node.resolved() || !node.deterministic())),
    /** An aggregate is of distinct values. */
    DISTINCT(
        contents ->
            contents.anyExpression(
                node -> node instanceof AggregateExpression call && call.isDistinct())),
    /** A column has metadata, such as a length or the Dataset that it came from. */
    ANNOTATED(
        contents ->
            contents.anyExpression(
                node ->
                    node instanceof AttributeReference column
                        && !Metadata.empty().equals(column.metadata()))),
    /** A string may have a collation or a length. */
    COLLATED(
        contents -> contents.anyExpression(node -> mayHaveType(node, PlanContents::isCollated))),
    /** A value may have parts. */
    NESTED(
        contents ->
            contents.anyExpression(
                node ->
                    mayHaveType(
                        node,
                        type -> !(type instanceof AtomicType) || type instanceof VariantType))),
    /** Two operators may make columns with the same id. */
    REPEATED(contents -> MadeColumns.mayRepeat(contents.operators)),
    /** The plan may be that of a view or a function, which have defaults of their own. */
    INNER(
        contents ->
            contents.phase == Phase.INNER_ANALYZER || AnalysisContext.get().nestedViewDepth() > 0);

    private final Predicate<PlanContents> test;

    Fact(Predicate<PlanContents> test) {
      this.test = test;
    }
  }

  private final LogicalPlan plan;
  private final Phase phase;
  private final List<LogicalPlan> operators = new ArrayList<>();
  private final List<Expression> expressions = new ArrayList<>();
  private boolean common = true;
  private boolean hasExpressions;
  private long classes;
  private int knownFacts;
  private int trueFacts;

  PlanContents(LogicalPlan plan, Phase phase) {
    this.plan = plan;
    this.phase = phase;
    addOperators(plan);
  }

  /** Whether it is a plain query, which can be planned twice with no effect. */
  boolean isCommon() {
    return common;
  }

  boolean has(Enumeration.Value pattern) {
    return plan.containsPattern(pattern);
  }

  /** Takes a bit of {@link Gates#bitsOf}. */
  boolean hasClass(long bit) {
    if ((classes & bit) == 0) {
      countExpressions();
    }
    return (classes & bit) != 0;
  }

  boolean has(Fact fact) {
    @SuppressWarnings("EnumOrdinal")
    int bit = 1 << fact.ordinal();
    if ((knownFacts & bit) == 0) {
      trueFacts |= fact.test.test(this) ? bit : 0;
      knownFacts |= bit;
    }
    return (trueFacts & bit) != 0;
  }

  private void addOperators(LogicalPlan node) {
    long bits = Gates.bitsOf(node.getClass());
    operators.add(node);
    classes |= bits;
    common &=
        (bits & Gates.COMMON) != 0
            && !(node instanceof LeafNode && node.resolved() && node.isStreaming());
    for (var children = node.children().iterator(); children.hasNext(); ) {
      LogicalPlan child = children.next();
      if (phase == Phase.OPTIMIZER || !child.analyzed()) {
        addOperators(child);
      }
    }
    if (node.containsPattern(TreePattern.PLAN_EXPRESSION())) {
      Scala.list(node.subqueries()).forEach(this::addOperators);
    }
  }

  private void countExpressions() {
    if (!hasExpressions) {
      expressions.clear();
      for (LogicalPlan node : operators) {
        addExpressions(node.expressions());
      }
      hasExpressions = true;
    }
  }

  private void addExpressions(Seq<Expression> nodes) {
    for (var each = nodes.iterator(); each.hasNext(); ) {
      Expression node = each.next();
      expressions.add(node);
      if (!(node instanceof AttributeReference)) {
        classes |= Gates.bitsOf(node.getClass());
        addExpressions(node.children());
      }
    }
  }

  boolean anyOperator(Predicate<LogicalPlan> test) {
    return Iterables.any(operators, test::test);
  }

  private boolean anyExpression(Predicate<Expression> test) {
    countExpressions();
    for (Expression node : expressions) {
      if (test.test(node)) {
        return true;
      }
    }
    return false;
  }

  /**
   * An alias, an order and an aggregate have the type of a child, and the parts of a window have
   * none.
   */
  private static boolean mayHaveType(Expression node, Predicate<DataType> test) {
    if (node instanceof Alias
        || node instanceof SortOrder
        || node instanceof AggregateExpression
        || node instanceof WindowSpec
        || node instanceof WindowFrame
        || node instanceof SpecialFrameBoundary) {
      return false;
    }
    try {
      return node.resolved() && test.test(node.dataType());
    } catch (Exception hasNoType) {
      return true;
    }
  }

  private static boolean isCollated(DataType type) {
    return type instanceof AtomicType
        ? isSpecialString(type)
        : type.existsRecursively(PlanContents::isSpecialString);
  }

  private static boolean isSpecialString(DataType type) {
    return type instanceof StringType && type != DataTypes.StringType;
  }
}
