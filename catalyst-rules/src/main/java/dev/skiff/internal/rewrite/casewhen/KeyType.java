package dev.skiff.internal.rewrite.casewhen;

import dev.skiff.internal.spark.Values;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/** How the values of a type become keys that are equal, and ordered, just as SQL has them. */
public enum KeyType {
  /** Integers, dates and timestamps. */
  INTEGER,
  FLOATING,
  /** Decimals whose unscaled value fits a long. */
  DECIMAL,
  /** Strings that compare by their bytes. They are their own keys, and all others are longs. */
  STRING;

  /** Returns null for a type that has no keys. */
  public static @Nullable KeyType of(DataType type) {
    if (type instanceof IntegralType
        || type instanceof DateType
        || type instanceof TimestampType
        || type instanceof TimestampNTZType) {
      return INTEGER;
    } else if (Values.isFloating(type)) {
      return FLOATING;
    } else if (type instanceof DecimalType decimal) {
      return decimal.precision() <= Decimal.MAX_LONG_DIGITS() ? DECIMAL : null;
    }
    return Values.isPlainString(type) ? STRING : null;
  }

  /** Returns the key of a value that is not a string. */
  static long key(Object value, DataType type) {
    if (value instanceof Decimal decimal) {
      return key(decimal, ((DecimalType) type).scale());
    }
    Number number = (Number) value;
    return number instanceof Double || number instanceof Float
        ? key(number.doubleValue())
        : number.longValue();
  }

  /** Negative zero is zero, and every NaN is one key above infinity. */
  public static long key(double value) {
    long bits = Double.doubleToLongBits(value + 0.0);
    return bits ^ ((bits >> 63) >>> 1);
  }

  public static long key(Decimal value, int scale) {
    return value.scale() == scale
        ? value.toUnscaledLong()
        : value.toJavaBigDecimal().movePointRight(scale).longValue();
  }

  /** Returns Java source for the key of a variable. */
  String source(String value, DataType type) {
    String method = KeyType.class.getName() + ".key";
    return switch (this) {
      case INTEGER -> "(long) " + value;
      case FLOATING -> method + "((double) " + value + ")";
      case DECIMAL -> method + "(" + value + ", " + ((DecimalType) type).scale() + ")";
      case STRING -> value;
    };
  }
}
