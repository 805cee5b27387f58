package dev.skiff.internal.rewrite.sliding;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;

/**
 * The least value by some order. It keeps only the values that no later one beats. Of equal values,
 * such as the two zeros, the first counts.
 */
final class ExtremeSlider extends Slider {
  private static final int CANDIDATE_OVERHEAD = 96;

  private record Candidate(long number, Object value, int bytes) {}

  private final Deque<Candidate> candidates = new ArrayDeque<>();
  private final DataType type;
  private final Comparator<Object> order;
  private long pushed;
  private long popped;
  private long bytes;

  ExtremeSlider(DataType type, Comparator<Object> order) {
    super(1);
    this.type = type;
    this.order = order;
  }

  @Override
  void push(InternalRow arguments) {
    Object value = InternalRow.copyValue(arguments.get(0, type));
    while (!candidates.isEmpty() && order.compare(value, candidates.getLast().value) < 0) {
      bytes -= candidates.removeLast().bytes;
    }
    int size = CANDIDATE_OVERHEAD + (arguments instanceof UnsafeRow row ? row.getSizeInBytes() : 0);
    candidates.addLast(new Candidate(pushed++, value, size));
    bytes += size;
  }

  @Override
  void pop() {
    if (candidates.getFirst().number == popped++) {
      bytes -= candidates.removeFirst().bytes;
    }
  }

  @Override
  void evaluate(int slot) {
    results[slot] = candidates.isEmpty() ? null : candidates.getFirst().value;
  }

  @Override
  long valueBytes() {
    return bytes;
  }
}
