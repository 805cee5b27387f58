package dev.skiff.internal.rewrite.sliding;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;

/**
 * The least value by some order. It keeps only the values that no later one beats. Of equal values,
 * such as the two zeros, the first counts.
 */
public final class ExtremeSlider extends Slider {
  private record Candidate(long number, Object value) {}

  private final Deque<Candidate> candidates = new ArrayDeque<>();
  private final DataType type;
  private final Comparator<Object> order;
  private long pushed;
  private long popped;

  public ExtremeSlider(DataType type, Comparator<Object> order) {
    super(1);
    this.type = type;
    this.order = order;
  }

  @Override
  void push(InternalRow arguments) {
    Object value = InternalRow.copyValue(arguments.get(0, type));
    while (!candidates.isEmpty() && order.compare(value, candidates.getLast().value) < 0) {
      candidates.removeLast();
    }
    candidates.addLast(new Candidate(pushed++, value));
  }

  @Override
  void pop() {
    if (candidates.getFirst().number == popped++) {
      candidates.removeFirst();
    }
  }

  @Override
  void evaluate(InternalRow target, int ordinal) {
    set(target, ordinal, candidates.isEmpty() ? null : candidates.getFirst().value);
  }
}
