package dev.skiff.internal.udf.python;

import com.google.common.math.LongMath;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.regex.Pattern;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Python's functions of numbers, for generated code to call. Null means that Python must answer.
 */
public final class NumberMethods {
  private static final int MOST_DIGITS = 22;
  private static final Pattern INTEGER = Pattern.compile(" *[+-]?[0-9]{1,18} *");
  private static final Pattern REAL =
      Pattern.compile(" *[+-]?(?:[0-9]++\\.?[0-9]*+|\\.[0-9]++)(?:[eE][+-]?[0-9]{1,3})? *");

  private NumberMethods() {}

  public static @Nullable Long power(long base, long exponent) {
    if (exponent < 0 || exponent >= Long.SIZE) {
      return null;
    }
    long power = LongMath.saturatedPow(base, (int) exponent);
    return power == Long.MAX_VALUE || power == Long.MIN_VALUE ? null : power;
  }

  /** The result has the divisor's sign, even if it is zero. */
  public static double modulo(double dividend, double divisor) {
    double rest = dividend % divisor;
    return rest == 0
        ? Math.copySign(0.0, divisor)
        : (rest < 0) != (divisor < 0) ? rest + divisor : rest;
  }

  /** Not the floor of the quotient, which may have been rounded up to a whole number. */
  public static double floorDivide(double dividend, double divisor) {
    double rest = dividend % divisor;
    double quotient = (dividend - rest) / divisor;
    if (rest != 0 && (rest < 0) != (divisor < 0)) {
      quotient -= 1;
    }
    double floor = Math.floor(quotient);
    return quotient == 0
        ? Math.copySign(0.0, dividend / divisor)
        : quotient - floor > 0.5 ? floor + 1 : floor;
  }

  /** Rounds the exact binary value to decimal places, ties to even. */
  public static @Nullable Double round(double value, long digits) {
    if (digits < -MOST_DIGITS || digits > MOST_DIGITS) {
      return null;
    } else if (!Double.isFinite(value)) {
      return value;
    }
    double scale = Math.pow(10, (double) digits);
    double scaled = value * scale;
    double whole = Math.rint(scaled);
    if (digits >= 0 && Math.abs(scaled) < 0x1p40 && Math.abs(scaled - whole) < 0.499) {
      return whole / scale; // Both are exact, so this rounds once.
    }
    BigDecimal rounded = new BigDecimal(value).setScale((int) digits, RoundingMode.HALF_EVEN);
    return Math.copySign(Double.parseDouble(rounded.toString()), value);
  }

  public static @Nullable Long parseInt(UTF8String string) {
    String text = string.toString();
    return INTEGER.matcher(text).matches() ? Long.valueOf(text.trim()) : null;
  }

  public static @Nullable Double parseFloat(UTF8String string) {
    String text = string.toString();
    return REAL.matcher(text).matches() ? Double.valueOf(text) : null;
  }
}
