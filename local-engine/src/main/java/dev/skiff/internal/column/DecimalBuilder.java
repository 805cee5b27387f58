package dev.skiff.internal.column;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;

/** Keeps decimals as longs, and boxes them all only if one does not fit. */
final class DecimalBuilder extends LongBuilder {
  private static final int BYTES_PER_DECIMAL = 160;

  private final DecimalType type;

  /** The values that do not fit a long, at their rows. */
  private @Nullable Object @Nullable [] wide;

  DecimalBuilder(DecimalType type, int capacity) {
    super(type.precision() <= Decimal.MAX_INT_DIGITS() ? Kind.INT : Kind.LONG, capacity);
    this.type = type;
  }

  @Override
  boolean set(Object value) {
    return set(size, (Decimal) value);
  }

  private boolean set(int row, Decimal value) {
    Decimal decimal = value;
    if (decimal.precision() != type.precision() || decimal.scale() != type.scale()) {
      // As when Spark writes a row: round to the type, and give null for what does not fit.
      decimal = decimal.clone();
      if (!decimal.changePrecision(type.precision(), type.scale())) {
        return false;
      }
    }
    if (type.precision() <= Decimal.MAX_LONG_DIGITS()) {
      values[row] = decimal.toUnscaledLong();
    } else {
      setWide(row, decimal.toJavaBigDecimal());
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
  void decode(ColumnVector source, int from, int count, boolean @Nullable [] nulls) {
    if (source instanceof WritableColumnVector && type.precision() <= Decimal.MAX_LONG_DIGITS()) {
      super.decode(source, from, count, nulls);
      return;
    }
    for (int i = 0; i < count; i++) {
      if (nulls == null || !nulls[size + i]) {
        set(size + i, source.getDecimal(from + i, type.precision(), type.scale()));
      }
    }
  }

  @Override
  void resize() {
    super.resize();
    wide = wide == null ? null : Arrays.copyOf(wide, capacity);
  }

  @Override
  public long bytes() {
    return super.bytes() + (wide == null ? 0 : (long) BYTES_PER_DECIMAL * size);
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
