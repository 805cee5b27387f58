package dev.skiff.internal.udf.python.guard;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterators;
import dev.skiff.internal.spark.task.TaskMemory;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * What a pure function gave in a task's first call of Python, by its input. Later calls leave those
 * inputs out, for as long as that spares a quarter of their rows.
 */
final class KnownAnswers {
  private static final long MOST_BYTES = 4 << 20;
  private static final long ENTRY_OVERHEAD = 160;

  private final Supplier<UnaryOperator<InternalRow>> inputOf;
  private final Supplier<UnaryOperator<InternalRow>> inputToSend;
  private final Supplier<TaskMemory> memory = Suppliers.memoize(TaskMemory::new);

  /** It is replaced only between calls, since another thread may feed the worker. */
  private Map<InternalRow, InternalRow> known = Map.of();

  private @Nullable Map<InternalRow, InternalRow> learning;
  private long bytes;
  private long rows;
  private long repeats;

  KnownAnswers(GuardPlan plan) {
    inputOf = Suppliers.memoize(plan::inputOf);
    inputToSend = Suppliers.memoize(plan::inputOf);
    learning = plan.isPure() ? new HashMap<>() : null;
  }

  /** Returns the inputs of those rows that Python must be asked about. */
  Iterator<InternalRow> unknownInputs(Iterator<UnsafeRow> failed) {
    Iterator<InternalRow> inputs = Iterators.transform(failed, inputToSend.get()::apply);
    return known.isEmpty() ? inputs : Iterators.filter(inputs, input -> !known.containsKey(input));
  }

  @Nullable InternalRow find(UnsafeRow row) {
    InternalRow answer = known.isEmpty() ? null : known.get(inputOf.get().apply(row));
    rows++;
    repeats += answer == null ? 0 : 1;
    return answer;
  }

  void learn(UnsafeRow row, InternalRow answer) {
    if (learning == null) {
      return;
    }
    UnsafeRow input = (UnsafeRow) inputOf.get().apply(row);
    if (learning.containsKey(input)) {
      repeats++;
      return;
    }
    long size = ENTRY_OVERHEAD + input.getSizeInBytes() + ((UnsafeRow) answer).getSizeInBytes();
    if (bytes + size <= MOST_BYTES && memory.get().covers(bytes + size)) {
      bytes += size;
      learning.put(input.copy(), answer.copy());
    }
  }

  /** Call when Python has given all its answers. */
  void review() {
    known = learning == null ? known : learning;
    learning = null;
    if (!known.isEmpty() && (4 * repeats < rows || !memory.get().covers(bytes))) {
      known = Map.of();
      memory.get().release();
    }
    rows = 0;
    repeats = 0;
  }
}
