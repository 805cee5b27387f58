package dev.skiff.internal.udf.python.guard;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import java.util.Collections;
import java.util.Iterator;
import java.util.function.BinaryOperator;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * Passes rows on in the batches that Spark would send to Python, each once all of its rows have
 * passed the guard. From the first batch with a row that has not, Spark's operator gets the rest of
 * the partition, and so cuts it just as it would have.
 */
final class BatchRepair extends AbstractIterator<InternalRow> {
  private final GuardPlan plan;
  private final Iterator<InternalRow> input;
  private final HeldRows batch;
  private Iterator<? extends InternalRow> ready = Collections.emptyIterator();
  private boolean handedOver;

  BatchRepair(GuardPlan plan, Iterator<InternalRow> input) {
    this.plan = plan;
    this.input = input;
    TaskContext task = TaskContext.get();
    batch = new HeldRows(task.taskMemoryManager(), plan.types().size(), plan.batchBytes());
    task.addTaskCompletionListener((TaskCompletionListener) ended -> batch.close());
  }

  @Override
  protected @Nullable InternalRow computeNext() {
    if (!ready.hasNext() && !handedOver) {
      handedOver = !holdPassingBatch();
      ready = handedOver ? fromPython() : batch.cursor();
    }
    return ready.hasNext() ? ready.next() : endOfData();
  }

  /** A batch that is too large to hold counts as failed. */
  private boolean holdPassingBatch() {
    batch.clear();
    while (batch.count() < plan.batchRows() && input.hasNext()) {
      InternalRow row = input.next();
      batch.add((UnsafeRow) row);
      if (row.getBoolean(plan.failed()) || batch.isFull()) {
        return false;
      }
    }
    return true;
  }

  /** The answers have every column that is read above, so any row can supply the others. */
  private Iterator<InternalRow> fromPython() {
    InternalRow any = batch.cursor().next().copy();
    BinaryOperator<InternalRow> merger = plan.merger();
    Iterator<InternalRow> rows = Iterators.concat(batch.cursor(), input);
    return Iterators.transform(
        plan.call().start(Iterators.transform(rows, plan.inputOf()::apply)),
        answer -> merger.apply(any, answer));
  }
}
