package dev.skiff.internal.rewrite.sliding;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.jspecify.annotations.Nullable;

/** Sums or averages decimals, exactly. Spark decides each frame that could overflow. */
final class DecimalSlider extends Slider {
  /** How many digits Spark's sum has beyond those of its input, up to the most that there are. */
  private static final int SUM_DIGITS = 10;

  private static final long BYTES_PER_VALUE = 128;

  private final Deque<BigDecimal> values = new ArrayDeque<>();
  private final DecimalType input;
  private final DecimalType result;
  private final boolean average;
  private final boolean mayOverflow;
  private final StockAggregate stock;
  private BigDecimal sum = BigDecimal.ZERO;
  private BigDecimal magnitude = BigDecimal.ZERO;

  DecimalSlider(DecimalType input, DecimalType result, boolean average, StockAggregate stock) {
    super(1);
    this.input = input;
    this.result = result;
    this.average = average;
    this.stock = stock;
    mayOverflow = input.precision() + SUM_DIGITS > DecimalType.MAX_PRECISION();
  }

  @Override
  void push(InternalRow arguments) {
    BigDecimal value = arguments.getDecimal(0, input.precision(), input.scale()).toJavaBigDecimal();
    values.addLast(value);
    sum = sum.add(value);
    if (mayOverflow) {
      magnitude = magnitude.add(value.abs());
    }
  }

  @Override
  void pop() {
    BigDecimal value = values.removeFirst();
    sum = sum.subtract(value);
    if (mayOverflow) {
      magnitude = magnitude.subtract(value.abs());
    }
  }

  @Override
  void evaluate(int slot) {
    results[slot] = values.isEmpty() ? null : value();
  }

  @Override
  long valueBytes() {
    return BYTES_PER_VALUE * values.size();
  }

  private @Nullable Object value() {
    BigDecimal exact =
        average
            ? sum.divide(BigDecimal.valueOf(size()), result.scale(), RoundingMode.HALF_UP)
            : sum.setScale(result.scale(), RoundingMode.HALF_UP);
    if (magnitude.precision() <= DecimalType.MAX_PRECISION()
        && exact.precision() <= result.precision()) {
      return Decimal.apply(exact, result.precision(), result.scale());
    }
    List<BigDecimal> frame = List.copyOf(values);
    return stock.evaluate(
        size(), i -> new Object[] {Decimal.apply(frame.get(i), input.precision(), input.scale())});
  }
}
