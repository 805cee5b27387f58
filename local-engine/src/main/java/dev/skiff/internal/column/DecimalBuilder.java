package dev.skiff.internal.column;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.jspecify.annotations.Nullable;

/** Keeps decimals as longs, and boxes them all only if one does not fit. */
final class DecimalBuilder extends LongBuilder {
  private static final int BYTES_PER_DECIMAL = 160;

  private final DecimalType type;

  /** The values that do not fit a long, at their rows. */
  private @Nullable Object @Nullable [] wide;

  DecimalBuilder(DecimalType type, int capacity) {
    super(capacity);
    this.type = type;
  }

  @Override
  boolean set(Object value) {
    Decimal decimal = (Decimal) value;
    if (decimal.precision() != type.precision() || decimal.scale() != type.scale()) {
      // As when Spark writes a row: round to the type, and give null for what does not fit.
      decimal = decimal.clone();
      if (!decimal.changePrecision(type.precision(), type.scale())) {
        return false;
      }
    }
    if (type.precision() <= Decimal.MAX_LONG_DIGITS()) {
      values[size] = decimal.toUnscaledLong();
    } else {
      setWide(size, decimal.toJavaBigDecimal());
    }
    return true;
  }

  private void setWide(int row, BigDecimal decimal) {
    BigInteger unscaled = decimal.unscaledValue();
    if (unscaled.bitLength() < Long.SIZE) {
      values[row] = unscaled.longValue();
    } else {
      wide = wide == null ? new Object[capacity] : wide;
      wide[row] = Decimal.apply(decimal, type.precision(), type.scale());
    }
  }

  @Override
  void copy(Vector vector, int count) {
    if (vector instanceof ObjectVector boxed) {
      for (int i = 0; i < count; i++) {
        if (!vector.isNull(i) && boxed.values[i] instanceof Decimal decimal) {
          setWide(size + i, decimal.toJavaBigDecimal());
        }
      }
    } else {
      super.copy(vector, count);
    }
  }

  @Override
  void resize() {
    super.resize();
    wide = wide == null ? null : Arrays.copyOf(wide, capacity);
  }

  @Override
  Vector build(boolean @Nullable [] nulls) {
    if (wide == null) {
      return super.build(nulls);
    }
    for (int i = 0; i < size; i++) {
      if (wide[i] == null && (nulls == null || !nulls[i])) {
        wide[i] = Kind.decimal(values[i], type);
      }
    }
    return new ObjectVector(wide, nulls, BYTES_PER_DECIMAL);
  }
}
