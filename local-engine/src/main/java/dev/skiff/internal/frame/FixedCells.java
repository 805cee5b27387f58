package dev.skiff.internal.frame;

import dev.skiff.internal.spark.ExternalValues;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** A column whose values Catalyst holds in one primitive. */
final class FixedCells extends Cells {
  enum Layout {
    BOOLEAN(1),
    BYTE(1),
    SHORT(2),
    INT(4),
    LONG(8),
    FLOAT(4),
    DOUBLE(8),
    DECIMAL(8);

    private static final Map<Class<?>, Layout> BY_JAVA_TYPE =
        Map.of(
            boolean.class, BOOLEAN,
            byte.class, BYTE,
            short.class, SHORT,
            int.class, INT,
            long.class, LONG,
            float.class, FLOAT,
            double.class, DOUBLE);

    final int width;

    Layout(int width) {
      this.width = width;
    }

    /** Returns null for a type of variable width. */
    static @Nullable Layout of(DataType type) {
      return type instanceof DecimalType decimal && decimal.precision() <= Decimal.MAX_LONG_DIGITS()
          ? DECIMAL
          : BY_JAVA_TYPE.get(ExternalValues.catalystClass(type));
    }
  }

  private final Layout layout;
  private final int precision;
  private final int scale;

  FixedCells(StructField field, int size, Layout layout, FrameBudget budget) {
    super(field, size, layout.width, budget);
    this.layout = layout;
    precision = type instanceof DecimalType decimal ? decimal.precision() : 0;
    scale = type instanceof DecimalType decimal ? decimal.scale() : 0;
  }

  @Override
  Object read(int row) {
    return switch (layout) {
      case BOOLEAN -> getByte(row) != 0;
      case BYTE -> getByte(row);
      case SHORT -> getShort(row);
      case INT -> getInt(row);
      case LONG -> getLong(row);
      case FLOAT -> Float.intBitsToFloat(getInt(row));
      case DOUBLE -> Double.longBitsToDouble(getLong(row));
      case DECIMAL -> Decimal.createUnsafe(getLong(row), precision, scale);
    };
  }

  @Override
  void write(int row, Object value) {
    load(row, new GenericInternalRow(new Object[] {value}), 0);
  }

  @Override
  int load(int row, InternalRow source, int ordinal) {
    switch (layout) {
      case BOOLEAN -> setByte(row, (byte) (source.getBoolean(ordinal) ? 1 : 0));
      case BYTE -> setByte(row, source.getByte(ordinal));
      case SHORT -> setShort(row, source.getShort(ordinal));
      case INT -> setInt(row, source.getInt(ordinal));
      case LONG -> setLong(row, source.getLong(ordinal));
      case FLOAT -> setInt(row, Float.floatToRawIntBits(source.getFloat(ordinal)));
      case DOUBLE -> setLong(row, Double.doubleToRawLongBits(source.getDouble(ordinal)));
      case DECIMAL -> {
        // A value may have another scale than its type. Spark's row writer does the same.
        Decimal value = source.getDecimal(ordinal, precision, scale).clone();
        if (value.changePrecision(precision, scale)) {
          setLong(row, value.toUnscaledLong());
        } else {
          setNull(row);
        }
      }
    }
    return 0;
  }
}
