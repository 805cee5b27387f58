package dev.skiff.internal.rewrite.union;

import com.google.common.base.Preconditions;
import dev.skiff.internal.spark.node.JavaExpression;
import dev.skiff.internal.spark.node.JavaSource;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** The positions of those of at most 64 conditions that are true, as an array. */
public final class MatchingBranches extends JavaExpression {
  public static final int MOST_CONDITIONS = Long.SIZE;

  public MatchingBranches(List<Expression> conditions) {
    super(conditions, conditions.size());
    Preconditions.checkArgument(conditions.size() <= MOST_CONDITIONS);
  }

  /** Returns the positions of the bits that are set. */
  public static ArrayData positions(long bits) {
    int[] positions = new int[Long.bitCount(bits)];
    long rest = bits;
    for (int i = 0; i < positions.length; i++, rest &= rest - 1) {
      positions[i] = Long.numberOfTrailingZeros(rest);
    }
    return UnsafeArrayData.fromPrimitiveArray(positions);
  }

  @Override
  public DataType dataType() {
    return DataTypes.createArrayType(DataTypes.IntegerType, false);
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public Object eval(InternalRow row) {
    long bits = 0;
    for (int i = 0; i < operands().size(); i++) {
      bits |= Boolean.TRUE.equals(operands().get(i).eval(row)) ? 1L << i : 0;
    }
    return positions(bits);
  }

  @Override
  protected String generate(JavaSource source, String isNull, String value) {
    String bits = source.variable("bits");
    StringBuilder code = new StringBuilder("long " + bits + " = 0L;\n");
    for (int i = 0; i < operands().size(); i++) {
      JavaSource.Operand test = source.compute(operands().get(i));
      code.append(
          String.format(
              "%s\n%s |= !%s && %s ? 1L << %s : 0L;\n",
              test.code(), bits, test.isNull(), test.value(), i));
    }
    return code
        + String.format(
            "%s = false;\n%s = %s.positions(%s);\n", isNull, value, getClass().getName(), bits);
  }

  @Override
  protected Expression withOperands(List<Expression> operands) {
    return new MatchingBranches(operands);
  }

  @Override
  public String toString() {
    return operands().stream()
        .map(String::valueOf)
        .collect(Collectors.joining(", ", "matching_branches(", ")"));
  }
}
