package dev.skiff.internal.hash;

import com.google.common.base.Equivalence;
import dev.skiff.internal.column.Kind;
import dev.skiff.internal.column.LongVector;
import dev.skiff.internal.column.Vector;
import dev.skiff.internal.column.Weights;
import dev.skiff.internal.spark.Values;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;

/** Numbers boxed values by Spark's own hash and order for their type. */
final class ObjectEncoder implements KeyEncoder {
  private static final int BYTES_PER_KEY = 128;

  /**
   * The code of a wide decimal that fits a long is its value, if that is above all the numbers
   * given out.
   */
  private static final long FIRST_NUMBER = Long.MIN_VALUE + 1;

  private static final long LEAST_OWN_CODE = FIRST_NUMBER + Integer.MAX_VALUE;

  private final DataType type;
  private final Kind kind;
  private final Equivalence<Object> equivalence;
  private final Map<Equivalence.Wrapper<Object>, Integer> numbers = new HashMap<>();
  private long keyBytes;

  ObjectEncoder(DataType type) {
    this.type = type;
    kind = Kind.of(type);
    equivalence = Values.equivalence(type);
  }

  @Override
  public LongVector encode(Vector values, int size, boolean add) {
    long[] codes = new long[size];
    for (int i = 0; i < size; i++) {
      if (values instanceof LongVector unscaled && unscaled.values[i] >= LEAST_OWN_CODE) {
        codes[i] = unscaled.values[i];
      } else {
        Object value = kind.box(values, i, type);
        codes[i] = value == null ? 0 : code(value, add);
      }
    }
    return new LongVector(codes, values.nulls);
  }

  private long code(Object value, boolean add) {
    if (value instanceof Decimal decimal) {
      BigInteger unscaled = decimal.toJavaBigDecimal().unscaledValue();
      if (unscaled.bitLength() < Long.SIZE && unscaled.longValue() >= LEAST_OWN_CODE) {
        return unscaled.longValue();
      }
    }
    Equivalence.Wrapper<Object> key = equivalence.wrap(value);
    return FIRST_NUMBER
        + (add
            ? numbers.computeIfAbsent(
                key,
                added -> {
                  keyBytes += Weights.of(value);
                  return numbers.size();
                })
            : numbers.getOrDefault(key, -1));
  }

  @Override
  public long bytes() {
    return (long) BYTES_PER_KEY * numbers.size() + keyBytes;
  }
}
