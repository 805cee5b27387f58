package dev.skiff.internal.udf.python;

import com.google.common.math.LongMath;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The results that glibc's {@code exp}, {@code log} and {@code pow} must give.
 *
 * <p>Java's own differ from them in the last digit now and then. But since version 2.28 their error
 * is under 0.52 units in the last place. So they give the nearest double unless the true value is
 * almost halfway between two. This class computes that value to twice the precision, and returns
 * null near a halfway point, in one row of twenty, and wherever Python may raise an error.
 */
public final class RoundedMath {
  private static final double MARGIN = 0.025;

  /** The error of {@code pow} grows with the logarithm of its result. */
  private static final double LARGEST_EXPONENT = 200;

  private static final Wide LN_2 = new Wide(0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56);
  private static final Wide ONE = new Wide(1, 0);

  /** One over the factorials from 1 on. The series is cut off below 1e-24. */
  private static final Wide[] COEFFICIENTS =
      IntStream.rangeClosed(1, 18)
          .mapToObj(n -> Wide.inverse((double) LongMath.factorial(n)))
          .toArray(Wide[]::new);

  private RoundedMath() {}

  /** An unevaluated sum, whose first part is the double nearest to it. */
  private record Wide(double high, double low) {
    static Wide inverse(double value) {
      double high = 1 / value;
      return new Wide(high, Math.fma(-high, value, 1) / value);
    }

    static Wide sum(double a, double b) {
      double high = a + b;
      double part = high - a;
      return new Wide(high, (a - (high - part)) + (b - part));
    }

    Wide plus(Wide other) {
      Wide sum = sum(high, other.high);
      return sum(sum.high, sum.low + low + other.low);
    }

    Wide times(Wide other) {
      double product = high * other.high;
      return sum(
          product, Math.fma(high, other.high, -product) + high * other.low + low * other.high);
    }

    Wide times(double factor) {
      return times(new Wide(factor, 0));
    }

    @Nullable Double nearest() {
      double gap = Math.abs((low > 0 ? Math.nextUp(high) : Math.nextDown(high)) - high);
      return low == 0 || Math.abs(low) < (0.5 - MARGIN) * gap ? high : null;
    }
  }

  public static @Nullable Double exp(double value) {
    return Math.abs(value) <= LARGEST_EXPONENT ? exponential(new Wide(value, 0)).nearest() : null;
  }

  public static @Nullable Double log(double value) {
    return isOrdinary(value) ? logarithm(value).nearest() : null;
  }

  public static @Nullable Double pow(double base, double exponent) {
    boolean whole = exponent == Math.rint(exponent);
    boolean odd = whole && exponent % 2 != 0;
    if (base == 0 && exponent > 0 && Double.isFinite(exponent)) {
      return odd ? base : 0.0;
    } else if (!isOrdinary(Math.abs(base))
        || (base < 0 && !whole)
        || !(Math.abs(exponent * Math.log(Math.abs(base))) <= LARGEST_EXPONENT)) {
      return null;
    }
    Wide power =
        exponent == 2
            ? new Wide(base, 0).times(base)
            : exponential(logarithm(Math.abs(base)).times(exponent));
    return power.times(base < 0 && odd ? -1 : 1).nearest();
  }

  private static boolean isOrdinary(double value) {
    return value > 1e-200 && value < 1e200;
  }

  private static Wide exponential(Wide value) {
    int twos = (int) Math.rint(value.high / LN_2.high);
    return lessOne(value.plus(LN_2.times(-twos))).plus(ONE).times(Math.scalb(1.0, twos));
  }

  /** Returns the exponential, less one, of a value below 0.35 in size. */
  private static Wide lessOne(Wide value) {
    Wide sum = new Wide(0, 0);
    for (int i = COEFFICIENTS.length - 1; i >= 0; i--) {
      sum = sum.plus(COEFFICIENTS[i]).times(value);
    }
    return sum;
  }

  /** Improves Java's result by one step of Newton's method. */
  private static Wide logarithm(double value) {
    int twos = Math.getExponent(value * Math.sqrt(2));
    double nearOne = Math.scalb(value, -twos);
    double guess = Math.log(nearOne);
    Wide correction = lessOne(new Wide(-guess, 0)).times(nearOne).plus(new Wide(nearOne - 1, 0));
    return LN_2.times(twos).plus(correction.plus(new Wide(guess, 0)));
  }
}
