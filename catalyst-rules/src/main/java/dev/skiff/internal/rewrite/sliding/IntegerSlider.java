package dev.skiff.internal.rewrite.sliding;

import com.google.common.math.LongMath;
import java.math.RoundingMode;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * Sums integers, and sums or averages intervals. Subtracting is exact here, even after a wrap. Only
 * a passing overflow depends on the order, and the values' magnitudes tell if one is possible.
 */
final class IntegerSlider extends Slider {
  private final LongQueue values = new LongQueue();
  private final boolean narrow;
  private final boolean average;
  private final @Nullable StockAggregate stock;
  private long sum;

  /** A bound on every partial sum, in units of which an int's worth overflows. */
  private long magnitude;

  /**
   * Creates a slider over ints if {@code narrow}, and else over longs.
   *
   * @param stock absent if an overflow wraps around
   */
  IntegerSlider(boolean narrow, boolean average, @Nullable StockAggregate stock) {
    super(1);
    this.narrow = narrow;
    this.average = average;
    this.stock = stock;
  }

  @Override
  void push(InternalRow arguments) {
    long value = narrow ? arguments.getInt(0) : arguments.getLong(0);
    values.add(value);
    sum += value;
    magnitude += magnitude(value);
  }

  @Override
  void pop() {
    sum -= values.get(0);
    magnitude -= magnitude(values.get(0));
    values.remove();
  }

  private long magnitude(long value) {
    return narrow ? Math.abs(value) : (Math.abs(value) >>> Integer.SIZE) + 1;
  }

  @Override
  void evaluate(int slot) {
    if (size() == 0) {
      results[slot] = null;
    } else if (stock != null && magnitude > Integer.MAX_VALUE && overflows()) {
      results[slot] = stock.evaluate(size(), i -> new Object[] {boxed(values.get(i))});
    } else {
      results[slot] = boxed(average ? LongMath.divide(sum, size(), RoundingMode.HALF_UP) : sum);
    }
  }

  @Override
  long valueBytes() {
    return values.bytes();
  }

  private boolean overflows() {
    long partial = 0;
    for (int i = 0; i < values.size(); i++) {
      long next = partial + values.get(i);
      if (narrow ? next != (int) next : ((partial ^ next) & (values.get(i) ^ next)) < 0) {
        return true;
      }
      partial = next;
    }
    return false;
  }

  private Object boxed(long value) {
    return narrow ? (Object) (int) value : (Object) value;
  }
}
