package dev.skiff.internal.kernel;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;

/** Finds columns by their expression id. Where a column occurs twice, the first one counts. */
public final class Inputs {
  private final Map<ExprId, Integer> indexes = new HashMap<>();

  public Inputs(List<Attribute> columns) {
    for (int i = 0; i < columns.size(); i++) {
      indexes.putIfAbsent(columns.get(i).exprId(), i);
    }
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
