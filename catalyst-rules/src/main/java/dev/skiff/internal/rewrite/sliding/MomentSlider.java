package dev.skiff.internal.rewrite.sliding;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Variance, standard deviation, covariance and correlation, by Spark's form of Welford's update.
 */
final class MomentSlider extends OrderedSlider {
  enum Moment {
    VARIANCE(1),
    DEVIATION(1),
    COVARIANCE(2),
    CORRELATION(2);

    private final int arity;

    Moment(int arity) {
      this.arity = arity;
    }
  }

  private final double[] counts = new double[BLOCK];
  private final double[] meansX = new double[BLOCK];
  private final double[] meansY = new double[BLOCK];
  private final double[] squaresX = new double[BLOCK];
  private final double[] squaresY = new double[BLOCK];
  private final double[] products = new double[BLOCK];

  /** How far the row that is being added lies from each mean before it. */
  private final double[] distancesX = new double[BLOCK];

  private final double[] distancesY = new double[BLOCK];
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
  MomentSlider(
      Moment moment,
      boolean sample,
      boolean nullForOneRow,
      boolean nullForConstant,
      StockAggregate stock) {
    super(moment.arity);
    this.moment = moment;
    this.sample = sample;
    this.nullForOneRow = nullForOneRow;
    this.nullForConstant = nullForConstant;
    this.stock = stock;
  }

  @Override
  void clear(int count) {
    for (double[] state : List.of(counts, meansX, meansY, squaresX, squaresY, products)) {
      Arrays.fill(state, 0, count, 0);
    }
  }

  @Override
  void update(int row, int from, int to) {
    double x = values[0][row];
    if (moment.arity == 1) {
      addToVariance(x, counts, meansX, products, from, to);
      return;
    }
    double y = values[1][row];
    addRow(from, to);
    addToMean(x, meansX, distancesX, from, to);
    addToMean(y, meansY, distancesY, from, to);
    addProduct(products, distancesX, y, meansY, from, to);
    if (moment == Moment.CORRELATION) {
      addProduct(squaresX, distancesX, x, meansX, from, to);
      addProduct(squaresY, distancesY, y, meansY, from, to);
    }
  }

  /** It reads all before it writes anything, or the JIT would not vectorise it. */
  private static void addToVariance(
      double value, double[] counts, double[] means, double[] squares, int from, int to) {
    for (int i = from; i < to; i++) {
      double count = counts[i] + 1;
      double mean = means[i];
      double sum = squares[i];
      double distance = value - mean;
      double step = distance / count;
      counts[i] = count;
      means[i] = mean + step;
      squares[i] = sum + distance * (distance - step);
    }
  }

  private void addRow(int from, int to) {
    for (int i = from; i < to; i++) {
      counts[i]++;
    }
  }

  private void addToMean(double value, double[] means, double[] distances, int from, int to) {
    for (int i = from; i < to; i++) {
      double mean = means[i];
      double distance = value - mean;
      means[i] = mean + distance / counts[i];
      distances[i] = distance;
    }
  }

  private static void addProduct(
      double[] sums, double[] distances, double value, double[] means, int from, int to) {
    for (int i = from; i < to; i++) {
      sums[i] += distances[i] * (value - means[i]);
    }
  }

  @Override
  @Nullable Object result(int lane, int firstRow, int rows) {
    if (sample && rows == 1) {
      return nullForOneRow ? null : Double.valueOf(Double.NaN);
    } else if (moment != Moment.CORRELATION) {
      double variance = products[lane] / (sample ? rows - 1 : rows);
      return moment == Moment.DEVIATION ? Math.sqrt(variance) : variance;
    }
    boolean constant = squaresX[lane] == 0 || squaresY[lane] == 0;
    double squares = squaresX[lane] * squaresY[lane];
    if (!constant && squares != 0) {
      return products[lane] / Math.sqrt(squares);
    } else if (constant && squares == 0 && nullForConstant) {
      return null;
    }
    // An error, an underflow, or a constant beside NaN, on which Spark's releases differ.
    return stock.evaluate(
        rows, i -> new Object[] {values[0][firstRow + i], values[1][firstRow + i]});
  }
}
