package dev.skiff.internal.rewrite.pairs;

/**
 * Some columns over the windows of one {@link Stretch}, laid out by row. Each column is shifted by
 * its value at the anchor. That keeps its digits, and brings in nothing from outside any window.
 */
final class Block {
  /** Products of four values between these bounds neither overflow nor underflow. */
  private static final double HUGE = 1e60;

  private static final double TINY = 1e-60;

  /** By row from the first window's start: zero where missing, and NaN where out of bounds. */
  final double[][] shifted;

  /** One where a value is present, and else zero. */
  final double[][] present;

  /** By step from the anchor, each column's mean over its own rows. */
  final double[][] means;

  /** What turns products about the means into the result, or NaN where there is none. */
  final double[][] scales;

  /** Whether a column's pairs need sums of their own, because of gaps or extreme values. */
  final boolean[] irregular;

  boolean anyIrregular;

  private final Rolling rolling;
  private final double[][] columns;
  private final int first;
  private final int[] countsBefore;
  private final double[] sumsBefore;
  private final double[] squaresBefore;

  /** Makes room for stretches of up to {@code steps} rows, whose windows span {@code span}. */
  Block(Rolling rolling, double[][] columns, int from, int to, int steps, int span) {
    this.rolling = rolling;
    this.columns = columns;
    first = from;
    shifted = new double[span][to - from];
    present = new double[span][to - from];
    means = new double[steps][to - from];
    scales = new double[steps][to - from];
    irregular = new boolean[to - from];
    countsBefore = new int[steps];
    sumsBefore = new double[steps];
    squaresBefore = new double[steps];
  }

  void load(Stretch stretch) {
    anyIrregular = false;
    for (int place = 0; place < irregular.length; place++) {
      irregular[place] = !shift(place, stretch);
      anyIrregular |= irregular[place];
      summarize(place, stretch);
    }
  }

  /** Returns whether the column is regular. A gap is, if it makes all of its windows null. */
  private boolean shift(int place, Stretch stretch) {
    double[] values = columns[first + place];
    double pivot = pivot(values, stretch);
    boolean regular = true;
    for (int row = stretch.start(0), slot = 0; row < stretch.end(); row++, slot++) {
      boolean missing = !Double.isFinite(values[row]);
      double value = missing ? 0 : values[row] - pivot;
      boolean extreme = Math.abs(value) > HUGE || (value != 0 && Math.abs(value) < TINY);
      shifted[slot][place] = extreme ? Double.NaN : value;
      present[slot][place] = missing ? 0 : 1;
      regular &= !extreme && (!missing || rolling.minPeriods() == rolling.window());
    }
    return regular;
  }

  /**
   * Where the anchor is missing, a neighbour does. The kernel notices if that was a poor choice.
   */
  private static double pivot(double[] values, Stretch stretch) {
    for (int row = stretch.anchor(); row < stretch.end(); row++) {
      if (Double.isFinite(values[row])) {
        return values[row];
      }
    }
    for (int row = stretch.anchor() - 1; row >= stretch.start(0); row--) {
      if (Double.isFinite(values[row])) {
        return values[row];
      }
    }
    return 0;
  }

  private void summarize(int place, Stretch stretch) {
    int origin = stretch.start(0);
    int count = 0;
    double sum = 0;
    double squares = 0;
    for (int step = stretch.length() - 1, row = stretch.anchor() - 1; step >= 0; step--) {
      for (; row >= stretch.start(step); row--) {
        double value = shifted[row - origin][place];
        count += (int) present[row - origin][place];
        sum += value;
        squares += value * value;
      }
      countsBefore[step] = count;
      sumsBefore[step] = sum;
      squaresBefore[step] = squares;
    }
    count = 0;
    sum = 0;
    squares = 0;
    for (int step = 0, slot = stretch.anchor() - origin; step < stretch.length(); step++, slot++) {
      double value = shifted[slot][place];
      count += (int) present[slot][place];
      sum += value;
      squares += value * value;
      int rows = count + countsBefore[step];
      double total = sum + sumsBefore[step];
      means[step][place] = total / rows;
      scales[step][place] = scale(rows, squares + squaresBefore[step] - total * means[step][place]);
    }
  }

  private double scale(int rows, double squares) {
    if (rows < rolling.leastRows()) {
      return Double.NaN;
    } else if (rolling.statistic() == Rolling.Statistic.COV) {
      return 1;
    }
    return squares > 0 ? 1 / Math.sqrt(squares) : Double.NaN;
  }
}
