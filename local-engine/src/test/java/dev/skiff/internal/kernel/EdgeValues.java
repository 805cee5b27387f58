package dev.skiff.internal.kernel;

import dev.skiff.internal.column.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.unsafe.types.UTF8String;

/** The values of each type at which kernels tend to go wrong, with empty for null. */
final class EdgeValues {
  private static final long[] INTEGERS = {
    0,
    1,
    -1,
    2,
    -7,
    15,
    127,
    -128,
    32767,
    -32768,
    Integer.MAX_VALUE,
    Integer.MIN_VALUE,
    1L << 31,
    -(1L << 32),
    3037000500L,
    (1L << 53) + 1,
    Long.MAX_VALUE,
    Long.MIN_VALUE
  };
  private static final double[] DOUBLES = {
    0,
    -0.0,
    1,
    -1.5,
    0.1,
    3,
    127.9,
    -128.9,
    16777217,
    2147483647.5,
    0x1p63,
    -0x1p63,
    Float.MAX_VALUE,
    Float.MIN_VALUE,
    Double.MAX_VALUE,
    Double.NaN,
    Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY
  };
  private static final String[] STRINGS = {
    "", "a", "A", "ab", "aba", "abab", "a\nb", "b", "a ", "12", "é", "aé😀b", "a%b"
  };

  private EdgeValues() {}

  static List<Optional<Object>> of(DataType type) {
    Stream<?> values =
        switch (Kind.of(type)) {
          case BOOLEAN -> Stream.of(true, false);
          case BYTE -> Arrays.stream(INTEGERS).mapToObj(value -> (byte) value);
          case SHORT -> Arrays.stream(INTEGERS).mapToObj(value -> (short) value);
          case INT -> Arrays.stream(INTEGERS).mapToObj(value -> (int) value);
          case LONG -> Arrays.stream(INTEGERS).boxed();
          case FLOAT -> Arrays.stream(DOUBLES).mapToObj(value -> (float) value);
          case DOUBLE -> Arrays.stream(DOUBLES).boxed();
          case DECIMAL -> decimals((DecimalType) type);
          case STRING ->
              Stream.concat(
                  Arrays.stream(STRINGS).map(UTF8String::fromString),
                  Stream.of(UTF8String.fromBytes(new byte[] {'a', (byte) 0xc3, 'b'})));
          case OBJECT -> throw new IllegalArgumentException(type.sql());
        };
    return Stream.concat(Stream.of(Optional.empty()), values.distinct().map(Optional::<Object>of))
        .toList();
  }

  private static Stream<Decimal> decimals(DecimalType type) {
    BigInteger most = BigInteger.TEN.pow(type.precision()).subtract(BigInteger.ONE);
    BigInteger half = BigInteger.TEN.pow(type.scale()).shiftRight(1);
    return Stream.concat(
            Arrays.stream(INTEGERS).mapToObj(BigInteger::valueOf),
            Stream.of(most, most.negate(), half, half.negate(), half.subtract(BigInteger.ONE)))
        .filter(unscaled -> unscaled.abs().compareTo(most) <= 0)
        .map(
            unscaled ->
                Decimal.apply(
                    new BigDecimal(unscaled, type.scale()), type.precision(), type.scale()));
  }
}
