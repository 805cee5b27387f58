package dev.skiff.internal.kernel;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.types.DataType;

/** Finds columns by their expression id. Where a column occurs twice, the first one counts. */
public final class Inputs {
  private final Map<ExprId, Integer> indexes = new HashMap<>();

  private final List<Attribute> columns;

  public Inputs(List<Attribute> columns) {
    this.columns = List.copyOf(columns);
    for (int i = 0; i < columns.size(); i++) {
      indexes.putIfAbsent(columns.get(i).exprId(), i);
    }
  }

  List<DataType> types() {
    return Lists.transform(columns, Attribute::dataType);
  }

  /** Returns these columns followed by one more. */
  Inputs plus(Attribute column) {
    List<Attribute> extended = new ArrayList<>(columns);
    extended.add(column);
    return new Inputs(extended);
  }

  public boolean contains(Attribute column) {
    return indexes.containsKey(column.exprId());
  }

  public int indexOf(Attribute column) {
    return Objects.requireNonNull(
        indexes.get(column.exprId()), "a column is missing from an operator's input");
  }

  public int[] indexesOf(List<Attribute> columns) {
    return columns.stream().mapToInt(this::indexOf).toArray();
  }
}
