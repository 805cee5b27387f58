package dev.skiff.internal.operator;

import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.Run;
import dev.skiff.internal.run.Split;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;

/** Lays the partitions of its inputs end to end. */
public record UnionOperator(List<Operator> children, List<Attribute> output) implements Operator {
  @Override
  public List<Operator> inputs() {
    return children;
  }

  @Override
  public Flow open(Run run) {
    List<Split> splits = new ArrayList<>();
    int partitions = 0;
    for (Operator child : children) {
      Flow input = run.open(child);
      int first = partitions;
      partitions += input.partitions();
      splits.addAll(input.renumber(partitions, partition -> first + partition).splits());
    }
    return new Flow(partitions, splits);
  }
}
