package dev.skiff.internal.spark.node;

import dev.skiff.internal.spark.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeBlock;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.Inline;
import org.apache.spark.sql.types.DataType;

/** The class that Spark is generating, as a {@link JavaExpression} sees it. */
public final class JavaSource {
  /** Statements that compute an operand, and the Java expressions that then hold the outcome. */
  public record Operand(String code, String isNull, String value) {}

  private final CodegenContext context;

  JavaSource(CodegenContext context) {
    this.context = context;
  }

  public Operand compute(Expression operand) {
    ExprCode code = operand.genCode(context);
    return new Operand(code.code().toString(), code.isNull().code(), code.value().code());
  }

  /** Returns a Java expression for an object, which travels beside the code and not as its text. */
  public String reference(Object value, Class<?> type) {
    return context.addReferenceObj("skiff", value, type.getCanonicalName());
  }

  /** Adds a field, which is set when the class is initialised, and returns its name. */
  public String field(Class<?> type, String initial) {
    return context.addMutableState(
        type.getCanonicalName(), "skiff", name -> name + " = " + initial + ";", true, true);
  }

  public String variable(String name) {
    return context.freshName(name);
  }

  /** Returns statements that assign a result from an {@code Object} that may be null. */
  public String unbox(String object, DataType type, String isNull, String value) {
    return String.format(
        "Object %1$s = %2$s;\nif (%1$s != null) { %3$s = false; %4$s = (%5$s) %1$s; }\n",
        variable("boxed"), object, isNull, value, CodeGenerator.boxedType(type));
  }

  static ExprCode declare(ExprCode result, DataType type, String statements) {
    String text =
        String.format(
            "boolean %s = true;\n%s %s = %s;\n%s",
            result.isNull().code(),
            CodeGenerator.javaType(type),
            result.value().code(),
            CodeGenerator.defaultValue(type, false),
            statements);
    // Spark expands escapes in the parts of a block, but not in its inputs.
    CodeBlock block =
        new CodeBlock(Scala.seq(List.of("", "")), Scala.seq(List.of(new Inline(text))));
    return new ExprCode(block, result.isNull(), result.value());
  }

  /** Returns code that interprets an expression over the input row. */
  public String interpreted(Expression expression) {
    return reference(expression, Expression.class) + ".eval(" + context.INPUT_ROW() + ")";
  }
}
