package dev.skiff.internal.rewrite.casewhen;

import dev.skiff.internal.spark.node.JavaExpression;
import dev.skiff.internal.spark.node.JavaSource;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A CASE that evaluates its subject once and finds the branch in a table. Its operands are the
 * subject and then the results that are not constants, of which a row evaluates at most one.
 */
public final class CaseLookup extends JavaExpression {
  private record Detail(LookupTable table, DataType type, boolean nullConstant)
      implements Serializable {}

  private final Detail detail;

  private CaseLookup(List<Expression> operands, Detail detail) {
    super(operands, detail);
    this.detail = detail;
  }

  /** Takes a result for each set of keys, and one more for a subject that is in none. */
  public static CaseLookup of(
      Expression subject, List<Keys> keys, List<Expression> results, DataType type) {
    List<Expression> operands = new ArrayList<>(List.of(subject));
    List<Literal> literals = new ArrayList<>();
    int[] positions = new int[results.size()];
    for (Expression result : results) {
      if (result instanceof Literal literal) {
        literals.add(literal);
      } else {
        positions[literals.size()] = operands.size();
        operands.add(result);
        literals.add(new Literal(null, type));
      }
    }
    LookupTable table = new LookupTable(keys, literals, positions);
    return new CaseLookup(operands, new Detail(table, type, table.hasNullConstant()));
  }

  public Expression subject() {
    return operands().get(0);
  }

  public LookupTable table() {
    return detail.table;
  }

  @Override
  public DataType dataType() {
    return detail.type;
  }

  @Override
  public boolean nullable() {
    return detail.nullConstant || operands().stream().skip(1).anyMatch(Expression::nullable);
  }

  @Override
  public @Nullable Object eval(InternalRow row) {
    LookupTable table = table();
    Object value = subject().eval(row);
    int branch =
        value == null
            ? table.findNull()
            : value instanceof UTF8String string
                ? table.find(string)
                : table.find(KeyType.key(value, subject().dataType()));
    int operand = table.operand(branch);
    return operand == 0 ? table.constant(branch) : operands().get(operand).eval(row);
  }

  @Override
  protected String generate(JavaSource source, String isNull, String value) {
    String table = source.reference(table(), LookupTable.class);
    String branch = source.variable("branch");
    JavaSource.Operand subject = source.compute(subject());
    DataType type = subject().dataType();
    String key = Objects.requireNonNull(KeyType.of(type)).source(subject.value(), type);
    StringBuilder code = new StringBuilder(subject.code());
    code.append(
        String.format(
            "\nint %1$s = %2$s ? %3$s.findNull() : %3$s.find(%4$s);\nswitch (%3$s.operand(%1$s)) {\n",
            branch, subject.isNull(), table, key));
    for (int operand = 1; operand < operands().size(); operand++) {
      JavaSource.Operand result = source.compute(operands().get(operand));
      code.append(
          String.format(
              "case %s: {\n%s\n%s = %s;\n%s = %s;\nbreak;\n}\n",
              operand, result.code(), isNull, result.isNull(), value, result.value()));
    }
    String constant = source.unbox(table + ".constant(" + branch + ")", dataType(), isNull, value);
    return code + "default: {\n" + constant + "}\n}\n";
  }

  @Override
  protected int eagerOperands() {
    return 1;
  }

  @Override
  public boolean neverFails() {
    return true;
  }

  @Override
  protected Expression withOperands(List<Expression> operands) {
    return new CaseLookup(operands, detail);
  }

  @Override
  public String toString() {
    return Stream.concat(
            Stream.of(subject(), (table().size() - 1) + " branches"), operands().stream().skip(1))
        .map(String::valueOf)
        .collect(Collectors.joining(", ", "lookup(", ")"));
  }
}
