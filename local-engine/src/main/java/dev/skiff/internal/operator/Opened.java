package dev.skiff.internal.operator;

import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.Run;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;

/** A flow that is open already, as the input of operators that are chosen during the run. */
public record Opened(Flow flow, List<Attribute> output) implements Operator {
  @Override
  public Flow open(Run run) {
    return flow;
  }
}
