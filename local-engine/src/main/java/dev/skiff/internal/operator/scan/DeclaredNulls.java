package dev.skiff.internal.operator.scan;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.ObjectVector;
import dev.skiff.internal.column.Vector;
import dev.skiff.internal.run.GiveUp;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Finds a null where a schema allows none. Spark's generated code does not look, and reads a zero
 * or fails, so the answer must be its own.
 */
final class DeclaredNulls {
  private DeclaredNulls() {}

  /** Returns the same batch if it keeps to its columns' types. */
  static Batch checked(Batch batch, List<Attribute> columns) {
    for (int i = 0; i < columns.size(); i++) {
      Attribute column = columns.get(i);
      if (!column.nullable() || column.dataType().asNullable() != column.dataType()) {
        check(batch.column(i), batch.size, column.dataType(), column.nullable());
      }
    }
    return batch;
  }

  private static void check(Vector values, int size, DataType type, boolean nullable) {
    boolean nested = values instanceof ObjectVector && !type.asNullable().equals(type);
    for (int row = 0; (nested || (!nullable && values.mayHaveNulls())) && row < size; row++) {
      if (values.isNull(row)
          ? !nullable
          : nested && !holds(((ObjectVector) values).values[row], type, true)) {
        throw GiveUp.dataError("a null in a field that is declared not null");
      }
    }
  }

  private static boolean holds(@Nullable Object value, DataType type, boolean nullable) {
    if (value instanceof ArrayData array && type instanceof ArrayType elements) {
      return eachHolds(array, elements.elementType(), elements.containsNull());
    } else if (value instanceof MapData map && type instanceof MapType entries) {
      return eachHolds(map.keyArray(), entries.keyType(), false)
          && eachHolds(map.valueArray(), entries.valueType(), entries.valueContainsNull());
    } else if (value instanceof InternalRow row && type instanceof StructType struct) {
      StructField[] fields = struct.fields();
      return IntStream.range(0, fields.length)
          .allMatch(
              i ->
                  holds(
                      row.get(i, fields[i].dataType()),
                      fields[i].dataType(),
                      fields[i].nullable()));
    }
    return value != null || nullable;
  }

  private static boolean eachHolds(ArrayData array, DataType type, boolean nullable) {
    return IntStream.range(0, array.numElements())
        .allMatch(i -> holds(array.get(i, type), type, nullable));
  }
}
