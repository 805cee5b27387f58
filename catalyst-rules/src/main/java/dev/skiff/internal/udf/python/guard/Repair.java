package dev.skiff.internal.udf.python.guard;

import com.google.common.base.Suppliers;
import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import dev.skiff.internal.spark.Evaluation;
import dev.skiff.internal.spark.Interrupts;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Values;
import dev.skiff.internal.spark.task.PythonCall;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;
import scala.runtime.BoxedUnit;

/**
 * Gets one partition's rows that failed a guard their results from Python. From the first such row
 * on, all rows wait in a queue, so that they keep their order and a worker gets many at once.
 */
public final class Repair {
  /** A short wait serves a LIMIT, and a long one saves calls. */
  private static final long FIRST_BYTES = 1 << 20;

  private static final long MOST_BYTES = Math.min(128 << 20, Runtime.getRuntime().maxMemory() / 32);
  private static final int BYTES_PER_ENTRY = 96;

  /**
   * What a task needs. The expressions are bound to the rows, and the numbers are their columns.
   */
  public record Factory(
      PythonCall call,
      List<DataType> types,
      int failed,
      List<Expression> inputs,
      List<Integer> results,
      int batchRows)
      implements Serializable {
    static Factory of(
        SparkSession session,
        Attribute failed,
        Seq<Expression> inputs,
        Seq<Attribute> results,
        PythonStep original,
        Seq<Attribute> columns) {
      List<ExprId> row = Scala.list(columns).stream().map(Attribute::exprId).toList();
      return new Factory(
          original.prepare(session),
          Scala.list(columns).stream().map(Attribute::dataType).toList(),
          row.indexOf(failed.exprId()),
          Evaluation.bind(inputs, columns),
          Scala.list(results).stream().map(result -> row.indexOf(result.exprId())).toList(),
          original.batchRows());
    }

    public Repair create() {
      return new Repair(this);
    }
  }

  private static final class Entry {
    final long batch;
    InternalRow row;

    Entry(UnsafeRow row, long batch) {
      this.row = row;
      this.batch = batch;
    }
  }

  private final Factory plan;
  private final Supplier<UnaryOperator<InternalRow>> packer;
  private final boolean inPlace;
  private final List<scala.Function2<InternalRow, Object, BoxedUnit>> writers;
  private final Deque<Entry> waiting = new ArrayDeque<>();
  private final Deque<Entry> unanswered = new ArrayDeque<>();
  private long rowsSeen;
  private long bytes;
  private long bytesToWait = FIRST_BYTES;
  private boolean released;
  private boolean metError;

  private Repair(Factory plan) {
    this.plan = plan;
    packer = Suppliers.memoize(() -> Values.packer(plan.types));
    inPlace = plan.results.stream().map(plan.types::get).allMatch(UnsafeRow::isFixedLength);
    writers =
        plan.results.stream()
            .map(column -> InternalRow.getWriter(column, plan.types.get(column)))
            .toList();
  }

  /** Whether a row that passed the guard may go straight on. If not, it must be added. */
  public boolean letsPass() {
    boolean idle = waiting.isEmpty();
    rowsSeen += idle ? 1 : 0;
    return idle;
  }

  public void add(InternalRow row) {
    UnsafeRow copy = packed(row).copy();
    Entry entry = new Entry(copy, rowsSeen++ / plan.batchRows);
    waiting.add(entry);
    bytes += copy.getSizeInBytes() + BYTES_PER_ENTRY;
    if (copy.getBoolean(plan.failed)) {
      unanswered.add(entry);
    }
  }

  private UnsafeRow packed(InternalRow row) {
    return (UnsafeRow) (row instanceof UnsafeRow ? row : packer.get().apply(row));
  }

  /** Says that no more rows will come. */
  public void release() {
    released = true;
  }

  /** Returns the next row, or null if there is none or it can wait for more. */
  public @Nullable InternalRow poll() {
    if (waiting.isEmpty()) {
      bytes = 0;
      return null;
    }
    while (waiting.peek() == unanswered.peek()) {
      if (!released && bytes < bytesToWait) {
        return null;
      }
      ask();
    }
    return waiting.remove().row;
  }

  /**
   * An error may come from a row that Spark, under a LIMIT, would never have sent. So after one,
   * rows go in Spark's own batches, and only when they are needed.
   */
  private void ask() {
    long batch = unanswered.element().batch;
    List<Entry> asked =
        unanswered.stream().takeWhile(entry -> !metError || entry.batch == batch).toList();
    try {
      plan.call.run(Iterators.transform(asked.iterator(), this::inputs), this::answer);
    } catch (Exception e) { // Scala throws checked exceptions undeclared.
      if (Iterables.getLast(asked).batch == batch) {
        throw e;
      }
      Interrupts.restore(e);
      Interrupts.throwIfInterrupted();
      metError = true;
    }
    if (unanswered.isEmpty()) {
      bytesToWait = Math.min(8 * bytesToWait, MOST_BYTES);
    }
  }

  private InternalRow inputs(Entry entry) {
    Object[] values = new Object[plan.inputs.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = plan.inputs.get(i).eval(entry.row);
    }
    return new GenericInternalRow(values);
  }

  private void answer(InternalRow results) {
    Entry entry = unanswered.remove();
    // The results' row is used again. Fixed-width ones fit into the waiting row as it is.
    if (!inPlace) {
      Object[] values = new Object[plan.types.size()];
      Arrays.setAll(values, i -> entry.row.get(i, plan.types.get(i)));
      entry.row = new GenericInternalRow(values);
    }
    for (int i = 0; i < writers.size(); i++) {
      DataType type = plan.types.get(plan.results.get(i));
      if (results.isNullAt(i)) {
        entry.row.setNullAt(plan.results.get(i));
      } else {
        writers.get(i).apply(entry.row, InternalRow.copyValue(results.get(i, type)));
      }
    }
  }

  /** Repairs a whole stream. */
  public Iterator<InternalRow> over(Iterator<InternalRow> input) {
    return new AbstractIterator<>() {
      @Override
      protected @Nullable InternalRow computeNext() {
        InternalRow ready = poll();
        for (; ready == null && input.hasNext(); ready = poll()) {
          InternalRow row = input.next();
          if (!row.getBoolean(plan.failed) && letsPass()) {
            return row;
          }
          add(row);
        }
        if (ready == null) {
          release();
          ready = poll();
        }
        return ready == null ? endOfData() : packed(ready);
      }
    };
  }
}
