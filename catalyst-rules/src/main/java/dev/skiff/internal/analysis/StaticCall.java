package dev.skiff.internal.analysis;

import com.google.common.primitives.Primitives;
import dev.skiff.internal.spark.ExternalValues;
import dev.skiff.internal.spark.node.JavaExpression;
import dev.skiff.internal.spark.node.JavaSource;
import java.io.Serializable;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A call of a static method that never throws, and whose result depends on its arguments alone. It
 * is null if one of them is.
 */
public final class StaticCall extends JavaExpression {
  private static final Map<Class<?>, DataType> TYPES =
      Map.of(
          boolean.class, DataTypes.BooleanType,
          int.class, DataTypes.IntegerType,
          long.class, DataTypes.LongType,
          float.class, DataTypes.FloatType,
          double.class, DataTypes.DoubleType,
          UTF8String.class, DataTypes.StringType,
          ArrayData.class, DataTypes.createArrayType(DataTypes.StringType, false));

  private record Target(Class<?> owner, String name) implements Serializable {}

  private final Target target;
  private transient @Nullable Method method;

  private StaticCall(Target target, List<Expression> arguments) {
    super(arguments, target);
    this.target = target;
  }

  public static Expression of(Class<?> owner, String name, Expression... arguments) {
    return new StaticCall(new Target(owner, name), List.of(arguments));
  }

  private Method method() {
    if (method == null) {
      Class<?>[] parameters =
          operands().stream()
              .map(operand -> ExternalValues.catalystClass(operand.dataType()))
              .toArray(Class<?>[]::new);
      try {
        method = target.owner.getMethod(target.name, parameters);
      } catch (NoSuchMethodException e) {
        throw new IllegalArgumentException(e);
      }
    }
    return method;
  }

  @Override
  public DataType dataType() {
    return Objects.requireNonNull(TYPES.get(Primitives.unwrap(method().getReturnType())));
  }

  @Override
  public boolean nullable() {
    return !method().getReturnType().isPrimitive()
        || operands().stream().anyMatch(Expression::nullable);
  }

  @Override
  public @Nullable Object eval(InternalRow row) {
    Object[] arguments = new Object[operands().size()];
    for (int i = 0; i < arguments.length; i++) {
      arguments[i] = operands().get(i).eval(row);
      if (arguments[i] == null) {
        return null;
      }
    }
    try {
      return method().invoke(null, arguments);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(target.name, e);
    }
  }

  @Override
  protected String generate(JavaSource source, String isNull, String value) {
    List<JavaSource.Operand> arguments = operands().stream().map(source::compute).toList();
    String call =
        arguments.stream()
            .map(JavaSource.Operand::value)
            .collect(
                Collectors.joining(", ", target.owner.getName() + "." + target.name + "(", ")"));
    return String.format(
        "%s\nif (!(false%s)) {\n%s}\n",
        arguments.stream().map(JavaSource.Operand::code).collect(Collectors.joining("\n")),
        arguments.stream()
            .map(argument -> " || " + argument.isNull())
            .collect(Collectors.joining()),
        method().getReturnType().isPrimitive()
            ? String.format("%s = false;\n%s = %s;\n", isNull, value, call)
            : source.unbox(call, dataType(), isNull, value));
  }

  @Override
  public boolean neverFails() {
    return true;
  }

  @Override
  protected Expression withOperands(List<Expression> operands) {
    return new StaticCall(target, operands);
  }

  @Override
  public String toString() {
    return operands().stream()
        .map(Expression::toString)
        .collect(Collectors.joining(", ", target.name + "(", ")"));
  }
}
