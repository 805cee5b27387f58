package dev.skiff.internal.kernel;

import com.google.common.math.LongMath;
import dev.skiff.internal.column.DoubleVector;
import dev.skiff.internal.column.LongVector;
import dev.skiff.internal.column.RadixSort;
import dev.skiff.internal.column.StringPool;
import dev.skiff.internal.column.StringVector;
import dev.skiff.internal.column.Vector;
import dev.skiff.internal.spark.Values;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * Casts among numbers and booleans, from integers to strings, and between dates and timestamps. A
 * value that fits its new type is cast alike in every evaluation mode, and a batch with one that
 * does not is left to Spark.
 */
final class Casts {
  private static final long MICROS_PER_DAY = TimeUnit.DAYS.toMicros(1);

  /** Integers up to here, and powers of ten up to the next constant, are exact as doubles. */
  private static final long EXACT_INTEGER = (1L << 52) - 1;

  private static final int EXACT_POWER = 22;

  private Casts() {}

  static @Nullable UnaryLoop of(Cast cast) {
    DataType from = cast.child().dataType();
    DataType to = cast.dataType();
    if (from instanceof IntegralType && to.equals(DataTypes.StringType)) {
      return (operand, size) -> digits((LongVector) operand, size);
    } else if (from instanceof IntegralType || from instanceof BooleanType) {
      return fromInteger(to);
    } else if (from instanceof DecimalType decimal) {
      return fromDecimal(decimal.scale(), to);
    } else if (Values.isFloating(from)) {
      return fromDouble(to);
    }
    boolean fromTimestamp = from instanceof TimestampType || from instanceof TimestampNTZType;
    boolean toTimestamp = to instanceof TimestampType || to instanceof TimestampNTZType;
    if (!(fromTimestamp && to instanceof DateType) && !(from instanceof DateType && toTimestamp)) {
      return null;
    }
    ZoneId zone =
        from instanceof TimestampType || to instanceof TimestampType
            ? cast.zoneId()
            : ZoneOffset.UTC;
    return zone.normalized() instanceof ZoneOffset fixed
        ? betweenDaysAndMicros(toTimestamp, TimeUnit.SECONDS.toMicros(fixed.getTotalSeconds()))
        : null;
  }

  private static Vector digits(LongVector numbers, int size) {
    StringBuilder text = new StringBuilder(8 * size);
    int[] offsets = new int[Math.max(1, size) + 1];
    for (int i = 0; i < size; i++) {
      offsets[i + 1] = text.append(numbers.values[i]).length();
    }
    byte[] bytes = text.toString().getBytes(StandardCharsets.ISO_8859_1);
    return new StringVector(
        new StringPool(bytes, offsets, offsets.length - 1, false),
        RadixSort.identity(size),
        numbers.nulls);
  }

  private static UnaryLoop betweenDaysAndMicros(boolean toMicros, long offset) {
    long mostDays = LongLoops.WIDEST / MICROS_PER_DAY;
    long most = toMicros ? mostDays : mostDays * MICROS_PER_DAY;
    LongUnaryOperator convert =
        toMicros
            ? days -> days * MICROS_PER_DAY - offset
            : micros -> Math.floorDiv(micros + offset, MICROS_PER_DAY);
    return UnaryLoop.overLongs(
        (values, size) ->
            LongLoops.within(values, -most, most, size)
                ? LongLoops.map(values, convert, size)
                : null);
  }

  private static @Nullable UnaryLoop fromInteger(DataType to) {
    if (to instanceof IntegralType) {
      return UnaryLoop.overLongs((values, size) -> LongLoops.narrow(values, to, false, size));
    } else if (to instanceof DoubleType) {
      return (operand, size) -> toDoubles((LongVector) operand, 1, size);
    }
    return fromDecimal(0, to);
  }

  private static @Nullable UnaryLoop fromDecimal(int scale, DataType to) {
    if (to instanceof DecimalType decimal) {
      return UnaryLoop.overLongs(
          (values, size) ->
              LongLoops.withPrecision(
                  LongLoops.shift(values, decimal.scale() - scale, size),
                  decimal.precision(),
                  size));
    } else if (to instanceof BooleanType) {
      return UnaryLoop.overLongs(
          (values, size) -> LongLoops.map(values, value -> value == 0 ? 0 : 1, size));
    } else if (to instanceof IntegralType && scale >= 0 && scale <= Decimal.MAX_LONG_DIGITS()) {
      long unit = LongMath.pow(10, scale);
      return UnaryLoop.overLongs(
          (values, size) ->
              LongLoops.narrow(
                  LongLoops.map(values, value -> value / unit, size), to, false, size));
    } else if ((to instanceof DoubleType || (to instanceof FloatType && scale == 0))
        && scale >= 0
        && scale <= EXACT_POWER) {
      double unit = Math.pow(10, scale);
      return (operand, size) -> {
        if (!(operand instanceof LongVector longs)
            || !LongLoops.within(longs.values, -EXACT_INTEGER, EXACT_INTEGER, size)) {
          return null;
        }
        DoubleVector doubles = toDoubles(longs, unit, size);
        return to instanceof FloatType
            ? new DoubleVector(toFloats(doubles.values, size), doubles.nulls)
            : doubles;
      };
    }
    return null;
  }

  private static @Nullable UnaryLoop fromDouble(DataType to) {
    if (to instanceof DoubleType) {
      return (operand, size) -> operand;
    } else if (to instanceof FloatType) {
      return (operand, size) ->
          new DoubleVector(toFloats(((DoubleVector) operand).values, size), operand.nulls);
    } else if (to instanceof IntegralType) {
      return (operand, size) ->
          LongLoops.vector(
              LongLoops.narrow(truncate((DoubleVector) operand, size), to, false, size),
              operand.nulls);
    }
    return null;
  }

  private static long @Nullable [] truncate(DoubleVector doubles, int size) {
    long[] results = new long[size];
    boolean fits = true;
    for (int i = 0; i < size; i++) {
      fits &= Math.abs(doubles.values[i]) < 0x1p63 || doubles.isNull(i);
      results[i] = (long) doubles.values[i];
    }
    return fits ? results : null;
  }

  private static DoubleVector toDoubles(LongVector longs, double unit, int size) {
    double[] results = new double[size];
    for (int i = 0; i < size; i++) {
      results[i] = (double) longs.values[i] / unit;
    }
    return new DoubleVector(results, longs.nulls);
  }

  static double[] toFloats(double[] values, int size) {
    double[] results = new double[size];
    for (int i = 0; i < size; i++) {
      results[i] = (float) values[i];
    }
    return results;
  }
}
