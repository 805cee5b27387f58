package dev.skiff.internal.spark;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Primitives;
import java.util.Objects;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Function1;

/** Converts between Catalyst's values of one type and those that a user sees in a {@code Row}. */
public final class ExternalValues {
  /** Fixed, so that the classes of values and the errors are the same in every session. */
  private static final SQLConf CONF = new SQLConf();

  static {
    CONF.setConfString("spark.sql.datetime.java8API.enabled", "true");
    CONF.setConfString("spark.sql.ansi.enabled", "true");
    CONF.setConfString("spark.sql.timeType.enabled", "true");
    CONF.setConfString("spark.sql.geospatial.enabled", "true");
  }

  private final DataType type;
  private final Function1<Object, Object> toCatalyst;
  private final Function1<Object, Object> fromCatalyst;

  public ExternalValues(DataType type) {
    this.type = type;
    toCatalyst =
        SQLConf.withExistingConf(
            CONF, () -> CatalystTypeConverters.createToCatalystConverter(type));
    fromCatalyst =
        SQLConf.withExistingConf(CONF, () -> CatalystTypeConverters.createToScalaConverter(type));
  }

  /** Returns the class of Catalyst's values, which is primitive where it can be. */
  public static Class<?> catalystClass(DataType type) {
    return CodeGenerator.javaClass(type);
  }

  /** Refuses the types that only a table's columns can have. */
  public static void checkColumnType(DataType type) {
    checkArgument(
        !CharVarcharUtils.hasCharVarchar(Objects.requireNonNull(type, "The column's type is null")),
        "A DataFrame cannot have the type %s. Use string for char and varchar.",
        type.simpleString());
  }

  public Object fromCatalyst(Object value) {
    return fromCatalyst.apply(value);
  }

  /** Throws if the type cannot hold the value. */
  public @Nullable Object toCatalyst(@Nullable Object value) {
    Object converted = toCatalyst.apply(value);
    check(converted, type, true);
    return converted;
  }

  /** Spark's converters take primitives, nulls and the number of a struct's fields on trust. */
  private static void check(@Nullable Object value, DataType declared, boolean nullable) {
    DataType type = Values.storageType(declared);
    if (value == null) {
      checkArgument(nullable, "it has a null where the type allows none");
    } else if (type instanceof ArrayType array) {
      checkEach((ArrayData) value, array.elementType(), array.containsNull());
    } else if (type instanceof MapType map) {
      checkEach(((MapData) value).keyArray(), map.keyType(), false);
      checkEach(((MapData) value).valueArray(), map.valueType(), map.valueContainsNull());
    } else if (type instanceof StructType struct) {
      InternalRow row = (InternalRow) value;
      StructField[] fields = struct.fields();
      checkArgument(row.numFields() == fields.length, "expected %s fields", fields.length);
      for (int i = 0; i < fields.length; i++) {
        check(row.get(i, fields[i].dataType()), fields[i].dataType(), fields[i].nullable());
      }
    } else {
      checkArgument(!(type instanceof NullType), "expected null");
      Class<?> expected = Primitives.wrap(catalystClass(type));
      checkArgument(expected.isInstance(value), "expected %s", expected);
    }
  }

  private static void checkEach(ArrayData values, DataType type, boolean nullable) {
    for (int i = 0; i < values.numElements(); i++) {
      check(values.get(i, type), type, nullable);
    }
  }
}
