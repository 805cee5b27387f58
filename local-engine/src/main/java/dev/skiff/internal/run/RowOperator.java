package dev.skiff.internal.run;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;

/** An operator that picks, orders or moves its child's rows, and so has its child's columns. */
public interface RowOperator extends SingleInput {
  @Override
  default List<Attribute> output() {
    return child().output();
  }
}
