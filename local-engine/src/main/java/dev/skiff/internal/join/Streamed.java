package dev.skiff.internal.join;

import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.Run;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;

/**
 * Marks the input of a join of two that must be read only as far as needed, because it calls the
 * user's code under a LIMIT.
 */
public record Streamed(Operator child) implements Operator {
  @Override
  public List<Attribute> output() {
    return child.output();
  }

  @Override
  public Flow open(Run run) {
    return child.open(run);
  }
}
