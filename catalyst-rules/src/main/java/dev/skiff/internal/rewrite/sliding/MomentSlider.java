package dev.skiff.internal.rewrite.sliding;

import org.apache.spark.sql.catalyst.InternalRow;

/**
 * Variance, standard deviation, covariance and correlation. A state holds each mean as a distance
 * from its first value, so large values that lie close together lose no digits.
 */
public final class MomentSlider extends MergingSlider {
  public enum Moment {
    VARIANCE(1),
    DEVIATION(1),
    COVARIANCE(2),
    CORRELATION(2);

    private final int arity;

    Moment(int arity) {
      this.arity = arity;
    }
  }

  private static final int COUNT = 0;

  /** How many rows there are from the first NaN or infinity on. */
  private static final int TAINTED = 1;

  private static final int FIRST_X = 2;
  private static final int FIRST_Y = 3;
  private static final int MEAN_X = 4;
  private static final int MEAN_Y = 5;
  private static final int XX = 6;
  private static final int YY = 7;
  private static final int XY = 8;

  /** By Spark's update, an infinity can last for two rows before all is NaN. */
  private static final int ROWS_TO_NAN = 3;

  private static final double HUGE = 1e300;
  private static final double TINY = 1e-290;

  private final LongQueue xs = new LongQueue();
  private final LongQueue ys;
  private final Moment moment;
  private final boolean sample;
  private final boolean nullForOneRow;
  private final boolean nullForConstant;
  private final StockAggregate stock;

  /**
   * Creates a slider. A correlation counts as a {@code sample}.
   *
   * @param nullForOneRow whether a sample of one row gives null, and not NaN
   * @param nullForConstant whether a correlation with a constant is null, and not an error
   */
  public MomentSlider(
      Moment moment,
      boolean sample,
      boolean nullForOneRow,
      boolean nullForConstant,
      StockAggregate stock) {
    super(moment.arity, XY + 1);
    this.moment = moment;
    this.sample = sample;
    this.nullForOneRow = nullForOneRow;
    this.nullForConstant = nullForConstant;
    this.stock = stock;
    ys = moment.arity == 2 ? new LongQueue() : xs;
  }

  @Override
  void store(InternalRow arguments) {
    xs.addDouble(arguments.getDouble(0));
    if (moment.arity == 2) {
      ys.addDouble(arguments.getDouble(1));
    }
  }

  @Override
  void discard() {
    xs.remove();
    if (moment.arity == 2) {
      ys.remove();
    }
  }

  @Override
  void single(int row, int state) {
    double x = xs.getDouble(row);
    double y = ys.getDouble(row);
    states[state + COUNT] = 1;
    states[state + TAINTED] = Double.isFinite(x) && Double.isFinite(y) ? 0 : 1;
    states[state + FIRST_X] = x;
    states[state + FIRST_Y] = y;
    for (int field = MEAN_X; field <= XY; field++) {
      states[state + field] = 0;
    }
  }

  @Override
  void merge(int earlier, int later, int target) {
    double[] s = states;
    double held = s[earlier + COUNT];
    double added = s[later + COUNT];
    double share = added / (held + added);
    double weight = held * share;
    double dx =
        (s[later + FIRST_X] - s[earlier + FIRST_X]) + (s[later + MEAN_X] - s[earlier + MEAN_X]);
    double dy =
        (s[later + FIRST_Y] - s[earlier + FIRST_Y]) + (s[later + MEAN_Y] - s[earlier + MEAN_Y]);
    s[target + COUNT] = held + added;
    s[target + TAINTED] =
        s[earlier + TAINTED] > 0 ? s[earlier + TAINTED] + added : s[later + TAINTED];
    s[target + FIRST_X] = s[earlier + FIRST_X];
    s[target + FIRST_Y] = s[earlier + FIRST_Y];
    s[target + MEAN_X] = s[earlier + MEAN_X] + dx * share;
    s[target + MEAN_Y] = s[earlier + MEAN_Y] + dy * share;
    s[target + XX] = s[earlier + XX] + s[later + XX] + dx * dx * weight;
    s[target + YY] = s[earlier + YY] + s[later + YY] + dy * dy * weight;
    s[target + XY] = s[earlier + XY] + s[later + XY] + dx * dy * weight;
  }

  @Override
  boolean finish(int state, InternalRow target, int ordinal) {
    double xx = states[state + XX];
    double yy = states[state + YY];
    boolean mayBeConstant =
        moment == Moment.CORRELATION
            && (isRounding(xx, states[state + FIRST_X]) || isRounding(yy, states[state + FIRST_Y]));
    if (states[state + TAINTED] > 0) {
      target.setDouble(ordinal, Double.NaN);
      return states[state + TAINTED] >= ROWS_TO_NAN && !mayBeConstant;
    }
    boolean inRange = xx < HUGE && yy < HUGE;
    if (moment == Moment.CORRELATION && xx != 0 && yy != 0) {
      inRange &= xx * yy > TINY && xx * yy < HUGE && !mayBeConstant;
    }
    if (inRange) {
      writeMoment(states[state + XY], xx, yy, target, ordinal);
    }
    return inRange;
  }

  /** Spark may find no variance at all in values that differ only in their last bit. */
  private static boolean isRounding(double squares, double value) {
    double rounding = value * 0x1p-51;
    return Double.isFinite(value) && squares <= rounding * rounding;
  }

  @Override
  void recompute(InternalRow target, int ordinal) {
    if (moment.arity == 2) {
      recomputePairs(target, ordinal);
      return;
    }
    double mean = 0;
    double squares = 0;
    for (int i = 0; i < xs.size(); i++) {
      double distance = xs.getDouble(i) - mean;
      double step = distance / (i + 1);
      mean += step;
      squares += distance * (distance - step);
    }
    writeMoment(squares, squares, squares, target, ordinal);
  }

  private void recomputePairs(InternalRow target, int ordinal) {
    double meanX = 0;
    double meanY = 0;
    double xx = 0;
    double yy = 0;
    double xy = 0;
    for (int i = 0; i < xs.size(); i++) {
      double x = xs.getDouble(i);
      double y = ys.getDouble(i);
      double dx = x - meanX;
      double dy = y - meanY;
      meanX += dx / (i + 1);
      meanY += dy / (i + 1);
      xy += dx * (y - meanY);
      xx += dx * (x - meanX);
      yy += dy * (y - meanY);
    }
    writeMoment(xy, xx, yy, target, ordinal);
  }

  private void writeMoment(double xy, double xx, double yy, InternalRow target, int ordinal) {
    boolean constant = xx == 0 || yy == 0;
    if (sample && size() == 1) {
      set(target, ordinal, nullForOneRow ? null : Double.valueOf(Double.NaN));
    } else if (moment != Moment.CORRELATION) {
      double variance = xy / (sample ? size() - 1 : size());
      target.setDouble(ordinal, moment == Moment.DEVIATION ? Math.sqrt(variance) : variance);
    } else if (!constant && xx * yy != 0) {
      target.setDouble(ordinal, xy / Math.sqrt(xx * yy));
    } else if (constant && xx * yy == 0 && nullForConstant) {
      set(target, ordinal, null);
    } else {
      // An error, an underflow, or a constant beside NaN, on which Spark's releases differ.
      Object answer = stock.evaluate(size(), i -> new Object[] {xs.getDouble(i), ys.getDouble(i)});
      set(target, ordinal, answer);
    }
  }
}
