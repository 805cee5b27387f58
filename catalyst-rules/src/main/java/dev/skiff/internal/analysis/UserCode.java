package dev.skiff.internal.analysis;

import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Trees;
import org.apache.spark.sql.catalyst.expressions.CallMethodViaReflection;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedGenerator;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.aggregate.TypedAggregateExpression;
import org.apache.spark.sql.types.ObjectType;

/** Recognises expressions that call code which is neither Spark's nor Skiff's. */
public final class UserCode {
  private UserCode() {}

  public static boolean isIn(Expression expression) {
    return Trees.exists(expression, UserCode::isItself);
  }

  /** Looks at one node's expressions, and not at its children. */
  public static boolean isIn(LogicalPlan node) {
    return Scala.list(node.expressions()).stream().anyMatch(expression -> isIn(expression));
  }

  public static boolean isItself(Expression node) {
    if (node instanceof Literal literal) {
      return literal.dataType() instanceof ObjectType
          && literal.value() != null
          && isForeign(literal.value().getClass());
    }
    if (node instanceof StaticInvoke invoke) {
      return isForeign(invoke.staticObject());
    }
    return node instanceof UserDefinedExpression
        || node instanceof UserDefinedGenerator
        || node instanceof CallMethodViaReflection
        || node instanceof TypedAggregateExpression
        || isForeign(node.getClass());
  }

  private static boolean isForeign(Class<?> type) {
    String name = type.getName();
    return !(name.startsWith("org.apache.spark.sql.catalyst.")
        || name.startsWith("org.apache.spark.sql.execution.")
        || name.startsWith("org.apache.spark.sql.types.")
        || name.startsWith("org.apache.spark.unsafe.")
        || name.startsWith("dev.skiff.internal.")
        || name.startsWith("java."));
  }
}
