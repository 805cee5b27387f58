package dev.skiff.internal.udf.python.guard;

import com.google.common.base.Preconditions;
import com.google.common.base.Suppliers;
import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import dev.skiff.internal.spark.Interrupts;
import dev.skiff.internal.spark.Values;
import dev.skiff.internal.spark.task.PythonCall;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * Gets one partition's rows that failed a guard their results from Python. From such a row on, all
 * rows are held, so that they keep their order and a worker gets many at once. Its answers are read
 * one by one, as the rows leave.
 */
public final class RowRepair {
  private final GuardPlan plan;
  private final KnownAnswers known;
  private final Supplier<UnaryOperator<InternalRow>> packer;
  private final Supplier<BinaryOperator<InternalRow>> merger;

  /** Rows leave from the first, and arrive in the last unless that is full. */
  private final Deque<HeldRows> held = new ArrayDeque<>();

  private HeldRows.@Nullable Cursor leaving;
  private PythonCall.@Nullable Answers answers;
  private long rowsGiven;
  private boolean hasHeld;
  private boolean released;
  private boolean lastFailed;
  private boolean metError;

  RowRepair(GuardPlan plan) {
    this.plan = plan;
    known = new KnownAnswers(plan);
    packer = Suppliers.memoize(() -> Values.compiledPacker(plan.types()));
    merger = Suppliers.memoize(plan::merger);
  }

  /** Whether a row that passed the guard may go straight on. If not, it must be added. */
  public boolean letsPass() {
    boolean idle = held.isEmpty();
    rowsGiven += idle ? 1 : 0;
    return idle;
  }

  public void add(InternalRow row) {
    if (held.isEmpty() || held.getLast().isFull()) {
      TaskContext task = TaskContext.get();
      // A short wait serves a reader that stops early, and a long one saves calls.
      long bytes = hasHeld ? Long.MAX_VALUE : HeldRows.LEAST_BYTES;
      if (!hasHeld) {
        hasHeld = true;
        task.addTaskCompletionListener(
            (TaskCompletionListener) ended -> held.forEach(HeldRows::close));
      }
      held.add(new HeldRows(task.taskMemoryManager(), plan.types().size(), bytes));
    }
    held.getLast().add((UnsafeRow) (row instanceof UnsafeRow ? row : packer.get().apply(row)));
  }

  /** Says that no more rows will come. */
  public void release() {
    released = true;
  }

  /** Returns the next row, or null if there is none or it can wait for more. */
  public @Nullable InternalRow poll() {
    while (leaving == null || !leaving.hasNext()) {
      if (leaving != null) {
        leaving = null;
        endCall();
        // Large arrays are dear to the collector, so one is used again while rows keep failing.
        HeldRows done = held.remove();
        if (held.isEmpty() && !released && done.isLarge() && lastFailed) {
          done.clear();
          held.add(done);
        } else {
          done.close();
        }
      }
      if (held.isEmpty() || !(released || held.getFirst().isFull())) {
        return null;
      }
      leaving = held.getFirst().cursor();
    }
    UnsafeRow next = leaving.next();
    lastFailed = next.getBoolean(plan.failed());
    InternalRow row = lastFailed ? merger.get().apply(next, answer(next, leaving)) : next;
    rowsGiven++;
    return row;
  }

  private InternalRow answer(UnsafeRow row, HeldRows.Cursor position) {
    InternalRow answer = known.find(row);
    if (answer == null) {
      answer = ask(position);
      known.learn(row, answer);
    }
    return answer;
  }

  /**
   * An error may come from a row that Spark, for a reader that stops early, would never have sent.
   * So after one, rows go in Spark's own batches, and only when they are needed.
   */
  private InternalRow ask(HeldRows.Cursor position) {
    while (true) {
      try {
        if (answers == null || !answers.hasNext()) {
          answers = plan.call().start(known.unknownInputs(failedRows(position.fromLast())));
        }
        return answers.next();
      } catch (Exception e) { // Scala throws checked exceptions undeclared.
        if (metError) {
          throw e;
        }
        Interrupts.restore(e);
        Interrupts.throwIfInterrupted();
        answers = null;
        metError = true;
      }
    }
  }

  private Iterator<UnsafeRow> failedRows(Iterator<UnsafeRow> rows) {
    int restOfBatch = (int) (plan.batchRows() - rowsGiven % plan.batchRows());
    return Iterators.filter(
        metError ? Iterators.limit(rows, restOfBatch) : rows, row -> row.getBoolean(plan.failed()));
  }

  /** A worker is reused only if its answers were read to their end. */
  private void endCall() {
    Preconditions.checkState(answers == null || !answers.hasNext());
    answers = null;
    known.review();
  }

  Iterator<InternalRow> over(Iterator<InternalRow> input) {
    return new AbstractIterator<>() {
      @Override
      protected @Nullable InternalRow computeNext() {
        InternalRow ready = poll();
        for (; ready == null && input.hasNext(); ready = poll()) {
          InternalRow row = input.next();
          if (!row.getBoolean(plan.failed()) && letsPass()) {
            return row;
          }
          add(row);
        }
        if (ready == null) {
          release();
          ready = poll();
        }
        return ready == null ? endOfData() : ready;
      }
    };
  }
}
