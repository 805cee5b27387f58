package dev.skiff.internal.kernel;

import dev.skiff.internal.column.LongVector;
import dev.skiff.internal.column.Vector;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.jspecify.annotations.Nullable;

/**
 * The loops that integer and decimal kernels are made of. None changes its arguments. One that can
 * overflow gives null if it does, and passes on a null argument.
 */
final class LongLoops {
  /** The largest bound whose range has a width that a long can hold. */
  static final long WIDEST = Long.MAX_VALUE / 2;

  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> 10 * power).limit(Decimal.MAX_LONG_DIGITS() + 1L).toArray();

  private LongLoops() {}

  static @Nullable Vector vector(long @Nullable [] values, boolean @Nullable [] nulls) {
    return values == null ? null : new LongVector(values, nulls);
  }

  static long @Nullable [] add(long[] left, long[] right, boolean wraps, int size) {
    long[] results = new long[size];
    long overflow = 0;
    for (int i = 0; i < size; i++) {
      long sum = left[i] + right[i];
      overflow |= (left[i] ^ sum) & (right[i] ^ sum);
      results[i] = sum;
    }
    return overflow < 0 && !wraps ? null : results;
  }

  static long @Nullable [] subtract(long[] left, long[] right, boolean wraps, int size) {
    long[] results = new long[size];
    long overflow = 0;
    for (int i = 0; i < size; i++) {
      long difference = left[i] - right[i];
      overflow |= (left[i] ^ right[i]) & (left[i] ^ difference);
      results[i] = difference;
    }
    return overflow < 0 && !wraps ? null : results;
  }

  static long @Nullable [] multiply(long[] left, long[] right, boolean wraps, int size) {
    long[] results = new long[size];
    long leftBits = 0;
    long rightBits = 0;
    for (int i = 0; i < size; i++) {
      leftBits |= left[i] ^ (left[i] >> 63);
      rightBits |= right[i] ^ (right[i] >> 63);
      results[i] = left[i] * right[i];
    }
    if (!wraps && Long.numberOfLeadingZeros(leftBits) + Long.numberOfLeadingZeros(rightBits) < 66) {
      for (int i = 0; i < size; i++) {
        if (Math.multiplyHigh(left[i], right[i]) != results[i] >> 63) {
          return null;
        }
      }
    }
    return results;
  }

  /** Gives 0 for a zero divisor. The quotient is rounded half away from zero, or else truncated. */
  static long @Nullable [] divide(long[] left, long[] right, boolean rounds, int size) {
    long[] results = new long[size];
    for (int i = 0; i < size; i++) {
      if (left[i] == Long.MIN_VALUE || right[i] == Long.MIN_VALUE) {
        return null;
      }
      if (right[i] != 0) {
        results[i] = rounds ? roundedQuotient(left[i], right[i]) : left[i] / right[i];
      }
    }
    return results;
  }

  private static long roundedQuotient(long dividend, long divisor) {
    long quotient = dividend / divisor;
    long rest = Math.abs(dividend - quotient * divisor);
    return rest >= Math.abs(divisor) - rest
        ? quotient + (((dividend ^ divisor) >> 63) | 1)
        : quotient;
  }

  /** Gives 0 for a zero divisor. */
  static long[] remainder(long[] left, long[] right, int size) {
    long[] results = new long[size];
    for (int i = 0; i < size; i++) {
      results[i] = right[i] == 0 ? 0 : left[i] % right[i];
    }
    return results;
  }

  /** Multiplies by ten to the power of {@code digits}, and rounds half away from zero. */
  static long @Nullable [] shift(long @Nullable [] values, int digits, int size) {
    if (values == null || digits == 0) {
      return values;
    }
    if (Math.abs(digits) >= POWERS_OF_TEN.length) {
      return null;
    }
    long power = POWERS_OF_TEN[Math.abs(digits)];
    long[] results = new long[size];
    if (digits < 0) {
      for (int i = 0; i < size; i++) {
        results[i] = roundedQuotient(values[i], power);
      }
      return results;
    }
    for (int i = 0; i < size; i++) {
      results[i] = values[i] * power;
    }
    long most = Long.MAX_VALUE / power;
    return within(values, -most, most, size) ? results : null;
  }

  /** Returns unscaled values if all have at most this many digits. */
  static long @Nullable [] withPrecision(long @Nullable [] values, int precision, int size) {
    if (values == null || precision >= POWERS_OF_TEN.length) {
      return values;
    }
    long most = POWERS_OF_TEN[precision] - 1;
    return within(values, -most, most, size) ? values : null;
  }

  /** Returns the values as an integer type holds them. */
  static long @Nullable [] narrow(
      long @Nullable [] values, DataType type, boolean wraps, int size) {
    int spareBits = Long.SIZE - Byte.SIZE * type.defaultSize();
    if (values == null
        || spareBits == 0
        || within(values, Long.MIN_VALUE >> spareBits, Long.MAX_VALUE >> spareBits, size)) {
      return values;
    }
    if (!wraps) {
      return null;
    }
    long[] results = new long[size];
    for (int i = 0; i < size; i++) {
      results[i] = (values[i] << spareBits) >> spareBits;
    }
    return results;
  }

  /** The bounds must lie on either side of zero, and no further out than {@link #WIDEST}. */
  static boolean within(long[] values, long least, long most, int size) {
    long outside = 0;
    for (int i = 0; i < size; i++) {
      outside |= (values[i] - least) | (most - values[i]);
    }
    return outside >= 0;
  }

  static long[] map(long[] values, LongUnaryOperator function, int size) {
    long[] results = new long[size];
    for (int i = 0; i < size; i++) {
      results[i] = function.applyAsLong(values[i]);
    }
    return results;
  }
}
