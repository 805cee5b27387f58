package dev.skiff.internal.operator;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.Rows;
import dev.skiff.internal.run.Batches;
import dev.skiff.internal.run.Demand;
import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.GiveUp;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.Run;
import dev.skiff.internal.run.Split;
import dev.skiff.internal.scan.RddScan;
import dev.skiff.internal.spark.Fragment;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Runs a part of the plan that has no native form with Spark's own operators, in the driver.
 *
 * @param cuts the subtrees of {@code plan} that {@code inputs} stand for
 */
public record BorrowedOperator(
    LogicalPlan plan,
    List<LogicalPlan> cuts,
    List<Operator> inputs,
    List<Attribute> output,
    Demand demand)
    implements Operator {
  @Override
  public Flow open(Run run) {
    Fragment fragment = new Fragment(run.session(), plan, cuts, run::resolve);
    for (int i = 0; i < inputs.size(); i++) {
      Fragment.Input wanted = fragment.inputs().get(i);
      Operator input = wanted.grouped() ? new CoalesceOperator(inputs.get(i), 1) : inputs.get(i);
      if (!wanted.ordering().isEmpty()) {
        input = Preparation.sorted(input, wanted.ordering(), wanted.grouped());
      }
      List<DataType> types = input.types();
      List<Supplier<Iterator<InternalRow>>> partitions = new ArrayList<>();
      for (Split partition : input.open(run).wholePartitions().splits()) {
        partitions.add(() -> rows(partition.open(), types));
      }
      run.onClose(wanted.feed()::close);
      wanted.feed().fill(partitions);
    }
    return new RddScan(GiveUp.onError(fragment::rdd), output, demand, fragment::sentToPython)
        .open(run);
  }

  private static Iterator<InternalRow> rows(Batches batches, List<DataType> types) {
    return Iterators.concat(
        new AbstractIterator<Iterator<InternalRow>>() {
          @Override
          protected @Nullable Iterator<InternalRow> computeNext() {
            Batch batch = batches.next();
            return batch == null ? endOfData() : Rows.of(batch, types).iterator();
          }
        });
  }
}
