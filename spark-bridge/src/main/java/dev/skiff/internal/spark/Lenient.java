package dev.skiff.internal.spark;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Add$;
import org.apache.spark.sql.catalyst.expressions.BitwiseAnd;
import org.apache.spark.sql.catalyst.expressions.BitwiseOr;
import org.apache.spark.sql.catalyst.expressions.BitwiseXor;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Concat;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Divide$;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.IntegralDivide$;
import org.apache.spark.sql.catalyst.expressions.Literal$;
import org.apache.spark.sql.catalyst.expressions.Multiply$;
import org.apache.spark.sql.catalyst.expressions.Remainder$;
import org.apache.spark.sql.catalyst.expressions.Subtract$;
import org.apache.spark.sql.types.DataType;
import scala.Option;

/** Builds arithmetic that never fails, whatever the session's mode: it wraps, or gives null. */
public final class Lenient {

  private Lenient() {}

  /** The operator is one of {@code + - * / % div & | ^}, and the operands have the same type. */
  public static Expression apply(String operator, Expression left, Expression right) {
    return switch (operator) {
      case "+" -> Add$.MODULE$.apply(left, right, EvalMode.LEGACY());
      case "-" -> Subtract$.MODULE$.apply(left, right, EvalMode.LEGACY());
      case "*" -> Multiply$.MODULE$.apply(left, right, EvalMode.LEGACY());
      case "/" -> Divide$.MODULE$.apply(left, right, EvalMode.LEGACY());
      case "%" -> Remainder$.MODULE$.apply(left, right, EvalMode.LEGACY());
      case "div" -> IntegralDivide$.MODULE$.apply(left, right, EvalMode.LEGACY());
      case "&" -> new BitwiseAnd(left, right);
      case "|" -> new BitwiseOr(left, right);
      case "^" -> new BitwiseXor(left, right);
      default -> throw new IllegalArgumentException(operator);
    };
  }

  public static Expression cast(Expression value, DataType type) {
    return new Cast(value, type, Option.apply("UTC"), EvalMode.LEGACY());
  }

  public static Expression concat(List<Expression> strings) {
    return new Concat(Scala.seq(strings));
  }

  public static Expression in(Expression value, List<Expression> constants) {
    return new In(value, Scala.seq(constants));
  }

  /** Returns a field of a struct, without building the struct if it is built here. */
  public static Expression field(Expression struct, int index) {
    return struct instanceof CreateNamedStruct built
        ? built.valExprs().apply(index)
        : new GetStructField(struct, index, Option.empty());
  }

  /**
   * Returns some value of a type that is not null. Spark's method has a Java keyword as its name.
   */
  public static Expression placeholder(DataType type) {
    try {
      return (Expression)
          Literal$.class.getMethod("default", DataType.class).invoke(Literal$.MODULE$, type);
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException(type.simpleString(), e);
    }
  }
}
