package dev.skiff.internal.kernel;

import dev.skiff.internal.column.DoubleVector;
import dev.skiff.internal.spark.Values;
import java.time.LocalDate;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongUnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Abs;
import org.apache.spark.sql.catalyst.expressions.DayOfMonth;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MakeDecimal;
import org.apache.spark.sql.catalyst.expressions.Month;
import org.apache.spark.sql.catalyst.expressions.Quarter;
import org.apache.spark.sql.catalyst.expressions.UnaryMinus;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.expressions.Year;
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.NumericType;
import org.jspecify.annotations.Nullable;

/** Functions of one number or date. */
final class NumberFunctions {
  private NumberFunctions() {}

  static @Nullable UnaryLoop of(Expression node) {
    if (node instanceof UnaryMinus) {
      return sign(node.dataType(), value -> -value, value -> -value);
    } else if (node instanceof Abs) {
      return sign(node.dataType(), Math::abs, Math::abs);
    } else if (node instanceof NormalizeNaNAndZero) {
      return overDoubles(value -> Double.isNaN(value) ? Double.NaN : value + 0.0);
    } else if (node instanceof UnscaledValue) {
      return UnaryLoop.overLongs((values, size) -> values);
    } else if (node instanceof MakeDecimal make) {
      return UnaryLoop.overLongs(
          (values, size) -> LongLoops.withPrecision(values, make.precision(), size));
    } else if (node instanceof Year) {
      return overDates(days -> date(days).getYear());
    } else if (node instanceof Quarter) {
      return overDates(days -> (date(days).getMonthValue() + 2) / 3);
    } else if (node instanceof Month) {
      return overDates(days -> date(days).getMonthValue());
    }
    return node instanceof DayOfMonth ? overDates(days -> date(days).getDayOfMonth()) : null;
  }

  private static @Nullable UnaryLoop sign(
      DataType type, LongUnaryOperator onLong, DoubleUnaryOperator onDouble) {
    if (Values.isFloating(type)) {
      return overDoubles(onDouble);
    } else if (!(type instanceof NumericType)) {
      return null;
    }
    // The least value of an integer type has no opposite.
    int spareBits = type instanceof DecimalType ? 0 : Long.SIZE - Byte.SIZE * type.defaultSize();
    long most = Math.min(LongLoops.WIDEST, Long.MAX_VALUE >> spareBits);
    return UnaryLoop.overLongs(
        (values, size) ->
            LongLoops.within(values, -most, most, size)
                ? LongLoops.map(values, onLong, size)
                : null);
  }

  private static UnaryLoop overDoubles(DoubleUnaryOperator function) {
    return (operand, size) -> {
      double[] values = ((DoubleVector) operand).values;
      double[] results = new double[size];
      for (int i = 0; i < size; i++) {
        results[i] = function.applyAsDouble(values[i]);
      }
      return new DoubleVector(results, operand.nulls);
    };
  }

  private static UnaryLoop overDates(LongUnaryOperator field) {
    return UnaryLoop.overLongs((values, size) -> LongLoops.map(values, field, size));
  }

  /** A null row has an arbitrary value, which may lie outside the calendar. */
  private static LocalDate date(long days) {
    return LocalDate.ofEpochDay(Math.max(Integer.MIN_VALUE, Math.min(days, Integer.MAX_VALUE)));
  }
}
