package dev.skiff.internal.kernel;

import dev.skiff.internal.column.DoubleVector;
import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongUnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Abs;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MakeDecimal;
import org.apache.spark.sql.catalyst.expressions.Round;
import org.apache.spark.sql.catalyst.expressions.UnaryMinus;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NumericType;
import org.jspecify.annotations.Nullable;

/** Functions of one number. */
final class NumberFunctions {
  private static final int EXACT_DIGITS = 15;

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
    } else if (node instanceof Round round
        && Expressions.constant(round.scale()) instanceof Integer scale
        && scale >= 0) {
      return round(round.child().dataType(), round.dataType(), scale);
    }
    return null;
  }

  private static @Nullable UnaryLoop round(DataType from, DataType to, int scale) {
    if (from instanceof IntegralType) {
      return (operand, size) -> operand;
    } else if (from instanceof DecimalType before && to instanceof DecimalType after) {
      return UnaryLoop.overLongs(
          (values, size) ->
              LongLoops.withPrecision(
                  LongLoops.shift(values, after.scale() - before.scale(), size),
                  after.precision(),
                  size));
    } else if (!(from instanceof DoubleType) || scale > EXACT_DIGITS) {
      return null;
    }
    double unit = Math.pow(10, scale);
    return overDoubles(
        value -> {
          double scaled = value * unit;
          double whole = Math.rint(scaled);
          // Spark rounds the decimal text of a double, which decides only very near a tie.
          if (Math.abs(scaled) < 1e14
              && 0.5 - Math.abs(scaled - whole) > Math.abs(scaled) * 1e-15) {
            return whole / unit + 0.0;
          }
          return Double.isFinite(value)
              ? BigDecimal.valueOf(value).setScale(scale, RoundingMode.HALF_UP).doubleValue()
              : value;
        });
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
}
