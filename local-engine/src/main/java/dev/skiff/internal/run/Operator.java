package dev.skiff.internal.run;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.types.DataType;

/** An immutable step of a local plan, which any number of runs can open. */
public interface Operator {
  List<Attribute> output();

  /**
   * Starts the operator, on the caller's thread. Call it through {@link Run#open}. One that must
   * see all its input, such as a sort, does that work here. One that streams only describes its
   * splits.
   */
  Flow open(Run run);

  default List<Operator> inputs() {
    return List.of();
  }

  default List<DataType> types() {
    return output().stream().map(Attribute::dataType).toList();
  }
}
