package dev.skiff.internal.udf;

import dev.skiff.internal.spark.Lenient;
import dev.skiff.internal.spark.Nodes;
import dev.skiff.internal.spark.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNaN;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.FractionalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.unsafe.types.UTF8String;

/** Builds expressions, and simplifies them on the way, since Spark's optimizer has already run. */
public final class Terms {
  public static final Expression TRUE = Literal.TrueLiteral();
  public static final Expression FALSE = Literal.FalseLiteral();

  private static final Map<String, String> OPPOSITES =
      Map.of("<", ">=", ">=", "<", ">", "<=", "<=", ">");

  private Terms() {}

  public static Expression of(long value) {
    return new Literal(value, DataTypes.LongType);
  }

  public static Expression of(double value) {
    return new Literal(value, DataTypes.DoubleType);
  }

  public static Expression of(String value) {
    return new Literal(UTF8String.fromString(value), DataTypes.StringType);
  }

  public static Expression of(boolean value) {
    return value ? TRUE : FALSE;
  }

  public static Expression nullOf(DataType type) {
    return new Literal(null, type);
  }

  /** Computes a node whose operands are all constants. */
  public static Expression fold(Expression node) {
    return node.children().forall(Literal.class::isInstance)
        ? new Literal(node.eval(null), node.dataType())
        : node;
  }

  public static Expression arithmetic(String operator, Expression left, Expression right) {
    return fold(Lenient.apply(operator, left, right));
  }

  public static Expression cast(Expression value, DataType type) {
    return value.dataType().equals(type) ? value : fold(Lenient.cast(value, type));
  }

  public static Expression isNull(Expression value) {
    if (value instanceof Cast cast
        && !cast.isTryCast()
        && !Cast.forceNullable(cast.child().dataType(), cast.dataType())) {
      return isNull(cast.child());
    }
    return value.nullable() ? fold(new IsNull(value)) : FALSE;
  }

  public static Expression isNaN(Expression value) {
    Expression source = value instanceof Cast cast ? cast.child() : value;
    return source.dataType() instanceof IntegralType ? FALSE : fold(new IsNaN(value));
  }

  /** Compares as IEEE 754 does, for which NaN is unordered. SQL makes it the largest value. */
  public static Expression compare(String operator, Expression left, Expression right) {
    Expression test =
        switch (operator) {
          case "==" -> new EqualTo(left, right);
          case "<" -> new LessThan(left, right);
          case "<=" -> new LessThanOrEqual(left, right);
          case ">" -> new GreaterThan(left, right);
          case ">=" -> new GreaterThanOrEqual(left, right);
          default -> throw new IllegalArgumentException(operator);
        };
    if (!(left.dataType() instanceof FractionalType)) {
      return fold(test);
    }
    boolean leftIsLarger =
        operator.startsWith(">") || (operator.equals("==") && left instanceof Literal);
    return and(fold(test), not(isNaN(leftIsLarger ? left : right)));
  }

  public static Expression not(Expression test) {
    if (test instanceof Not not) {
      return not.child();
    } else if (test instanceof And and) {
      return new Or(not(and.left()), not(and.right()));
    } else if (test instanceof Or or) {
      return new And(not(or.left()), not(or.right()));
    } else if (test instanceof BinaryComparison order
        && OPPOSITES.containsKey(order.symbol())
        && !(order.left().dataType() instanceof FractionalType)) {
      return compare(OPPOSITES.get(order.symbol()), order.left(), order.right());
    } else if (test instanceof IsNull isNull) {
      return new IsNotNull(isNull.child());
    }
    return test instanceof IsNotNull notNull ? new IsNull(notNull.child()) : fold(new Not(test));
  }

  public static Expression and(Expression left, Expression right) {
    if (left.equals(TRUE) || right.equals(FALSE) || left.equals(right)) {
      return right;
    } else if (right.equals(TRUE) || left.equals(FALSE)) {
      return left;
    }
    return left.equals(not(right)) ? FALSE : new And(left, right);
  }

  public static Expression or(Expression left, Expression right) {
    if (left.equals(FALSE) || right.equals(TRUE) || left.equals(right)) {
      return right;
    } else if (right.equals(FALSE) || left.equals(TRUE)) {
      return left;
    }
    return left.equals(not(right)) ? TRUE : new Or(left, right);
  }

  public static Expression all(List<Expression> tests) {
    return tests.stream().reduce(TRUE, Terms::and);
  }

  public static Expression choose(Expression test, Expression ifTrue, Expression ifFalse) {
    // Spark's literals 0.0 and -0.0 are equal, and only their hashes tell them apart.
    if (test.equals(TRUE) || (ifTrue.equals(ifFalse) && ifTrue.hashCode() == ifFalse.hashCode())) {
      return ifTrue;
    } else if (test instanceof Literal) {
      return ifFalse;
    }
    return new If(test, ifTrue, ifFalse);
  }

  /** As {@link #choose}, for conditions, which are never null where they matter. */
  public static Expression chooseTest(Expression test, Expression ifTrue, Expression ifFalse) {
    if (ifTrue.equals(TRUE)) {
      return or(test, ifFalse);
    } else if (ifTrue.equals(FALSE)) {
      return and(not(test), ifFalse);
    } else if (ifFalse.equals(TRUE)) {
      return or(not(test), ifTrue);
    }
    return ifFalse.equals(FALSE) ? and(test, ifTrue) : choose(test, ifTrue, ifFalse);
  }

  /** Turns each chain of IFs into one CASE. */
  public static Expression withCases(Expression expression) {
    List<Map.Entry<Expression, Expression>> branches = new ArrayList<>();
    Expression rest = expression;
    for (; rest instanceof If choice; rest = choice.falseValue()) {
      branches.add(Map.entry(withCases(choice.predicate()), withCases(choice.trueValue())));
    }
    rest = rest.mapChildren(Terms::withCases);
    return branches.isEmpty() ? rest : Nodes.caseWhen(branches, rest);
  }

  /** Whether an expression has at most this many nodes. It looks at no more than those. */
  public static boolean fits(Expression expression, int nodes) {
    int[] left = {nodes};
    return !Trees.exists(expression, node -> --left[0] < 0);
  }
}
