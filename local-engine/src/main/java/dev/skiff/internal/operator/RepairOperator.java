package dev.skiff.internal.operator;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.LongVector;
import dev.skiff.internal.run.Batches;
import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.GiveUp;
import dev.skiff.internal.run.Operator;
import dev.skiff.internal.run.RowOperator;
import dev.skiff.internal.run.Run;
import dev.skiff.internal.run.TaskReader;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.task.DriverTask;
import dev.skiff.internal.udf.python.guard.PythonGuard;
import dev.skiff.internal.udf.python.guard.Repair;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Runs a {@link PythonGuard}. A split passes untouched up to its first batch with a row that failed
 * the guard, and only then is anything of Python's prepared.
 */
public record RepairOperator(Operator child, PythonGuard guard) implements RowOperator {

  @Override
  public Flow open(Run run) {
    int failed = Iterables.indexOf(output(), guard.failed()::semanticEquals);
    Supplier<Repair.Factory> repairs = Suppliers.memoize(() -> guard.repairs(run.session()));
    Flow flow = run.open(child);
    return flow.map(
        (input, partition) ->
            input.flatMap(
                batch -> {
                  Batches one = Batches.of(List.of(batch));
                  if (!anyTrue((LongVector) batch.column(failed), batch.size)) {
                    return one;
                  } else if (!Sessions.isLocal(run.session())) {
                    throw GiveUp.dataError("a row needs a Python worker");
                  }
                  Repair repair = repairs.get().create();
                  Batches rest = Batches.concat(List.of(one, input), Function.identity());
                  DriverTask task = run.newTask(partition, flow.partitions());
                  return new TaskReader(
                          run, task, types(), 0, () -> repair.over(rest.rows(types())))
                      .batches(Batch.ROWS);
                }));
  }

  private static boolean anyTrue(LongVector flags, int size) {
    long any = 0;
    for (int i = 0; i < size; i++) {
      any |= flags.values[i];
    }
    return any != 0;
  }
}
