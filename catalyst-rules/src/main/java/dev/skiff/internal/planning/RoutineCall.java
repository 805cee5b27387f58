package dev.skiff.internal.planning;

import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.node.JavaExpression;
import dev.skiff.internal.spark.node.JavaSource;
import dev.skiff.internal.spark.task.Routine;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** Stands for a large expression, and calls its compiled code on a row of the operands. */
public final class RoutineCall extends JavaExpression {
  private final Routine routine;

  public RoutineCall(Seq<Expression> operands, Routine routine) {
    super(Scala.list(operands), routine);
    this.routine = routine;
  }

  @Override
  public @Nullable Object eval(InternalRow input) {
    return evaluator().apply(input);
  }

  /** Returns what evaluates many rows on one thread. The operands must be bound. */
  public Function<InternalRow, @Nullable Object> evaluator() {
    Function<InternalRow, @Nullable Object> code = routine.instance();
    return input -> {
      @Nullable Object[] values = new Object[operands().size()];
      Arrays.setAll(values, i -> operands().get(i).eval(input));
      return code.apply(new GenericInternalRow(values));
    };
  }

  @Override
  protected String generate(JavaSource source, String isNull, String value) {
    String values = source.variable("operands");
    StringBuilder code =
        new StringBuilder("Object[] %s = new Object[%s];\n".formatted(values, operands().size()));
    for (int i = 0; i < operands().size(); i++) {
      JavaSource.Operand operand = source.compute(operands().get(i));
      code.append(
          "%s\nif (!%s) { %s[%s] = %s; }\n"
              .formatted(operand.code(), operand.isNull(), values, i, operand.value()));
    }
    String function =
        source.field(Function.class, source.reference(routine, Routine.class) + ".instance()");
    String call =
        "%s.apply(new %s(%s))".formatted(function, GenericInternalRow.class.getName(), values);
    return code + source.unbox(call, dataType(), isNull, value);
  }

  @Override
  protected Expression withOperands(List<Expression> operands) {
    return new RoutineCall(Scala.seq(operands), routine);
  }

  @Override
  public boolean nullable() {
    return routine.nullable();
  }

  @Override
  public DataType dataType() {
    return routine.type();
  }
}
