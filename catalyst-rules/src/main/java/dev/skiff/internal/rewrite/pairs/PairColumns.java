package dev.skiff.internal.rewrite.pairs;

import com.google.common.base.Preconditions;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The positions in a schema of the order column, and of the numeric columns that are paired. */
public record PairColumns(int order, List<Integer> series) {
  /** Takes the name literally, and throws {@link IllegalArgumentException} if it will not do. */
  public static PairColumns of(StructType schema, String orderColumn, boolean caseSensitive) {
    Objects.requireNonNull(orderColumn, "The order column's name is null");
    List<Integer> named = new ArrayList<>();
    List<Integer> series = new ArrayList<>();
    StructField[] fields = schema.fields();
    for (int i = 0; i < fields.length; i++) {
      if (caseSensitive
          ? fields[i].name().equals(orderColumn)
          : fields[i].name().equalsIgnoreCase(orderColumn)) {
        named.add(i);
      } else if (fields[i].dataType() instanceof NumericType) {
        series.add(i);
      }
    }
    Preconditions.checkArgument(!named.isEmpty(), "There is no order column '%s'", orderColumn);
    Preconditions.checkArgument(
        named.size() == 1,
        "The order column '%s' is ambiguous: %s columns have that name",
        orderColumn,
        named.size());
    DataType type = fields[named.get(0)].dataType();
    Preconditions.checkArgument(
        RowOrdering.isOrderable(type),
        "The order column '%s' is %s, which has no order",
        orderColumn,
        type.simpleString());
    Preconditions.checkArgument(
        series.size() >= 2,
        "Pairs need at least two numeric columns besides '%s', but there are %s",
        orderColumn,
        series.size());
    return new PairColumns(named.get(0), List.copyOf(series));
  }

  public List<String> names(StructType schema) {
    return series.stream().map(i -> schema.fields()[i].name()).toList();
  }
}
