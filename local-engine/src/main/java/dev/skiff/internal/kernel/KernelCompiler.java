package dev.skiff.internal.kernel;

import dev.skiff.internal.analysis.UserCode;
import dev.skiff.internal.spark.Expressions;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.KnownFloatingPointNormalized;
import org.apache.spark.sql.catalyst.expressions.KnownNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnaryExpression;
import org.apache.spark.sql.types.StringType;

/** Chooses a kernel for each node of an expression, and the bridge where there is none. */
final class KernelCompiler {
  private final Interpreter interpreter;
  private final Inputs inputs;
  private boolean insidePerEntry;
  private boolean bridged;

  KernelCompiler(Interpreter interpreter, Inputs inputs) {
    this.interpreter = interpreter;
    this.inputs = inputs;
  }

  /** Whatever can tell which rows it is called on is left whole to Spark. */
  Kernel compile(Expression expression) {
    return expression instanceof Attribute
            || (expression.deterministic() && !UserCode.isIn(expression))
        ? operand(expression)
        : bridge(expression);
  }

  boolean hasBridged() {
    return bridged;
  }

  /** Compiles an expression that is known to be deterministic and free of user code. */
  Kernel operand(Expression node) {
    if (node instanceof Attribute column) {
      return new ColumnKernel(inputs.indexOf(column));
    } else if (node instanceof Literal literal) {
      return new LiteralKernel(literal);
    } else if (node instanceof Alias
        || node instanceof KnownNotNull
        || node instanceof KnownFloatingPointNormalized) {
      return operand(((UnaryExpression) node).child());
    } else if (node instanceof IsNull || node instanceof IsNotNull) {
      return new NullTest(operand(((UnaryExpression) node).child()), node instanceof IsNull);
    }
    List<Attribute> columns = insidePerEntry ? List.of() : Expressions.references(node);
    if (columns.size() != 1 || !(columns.get(0).dataType() instanceof StringType)) {
      return function(node);
    }
    insidePerEntry = true;
    Kernel function = function(node);
    insidePerEntry = false;
    return new PerEntry(inputs.indexOf(columns.get(0)), function, node.dataType());
  }

  private Kernel function(Expression node) {
    return bridge(node);
  }

  private Kernel bridge(Expression expression) {
    bridged = true;
    return new Bridge(interpreter, inputs, expression);
  }
}
