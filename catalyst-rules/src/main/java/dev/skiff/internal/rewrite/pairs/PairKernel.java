package dev.skiff.internal.rewrite.pairs;

import java.util.Arrays;

/**
 * Computes one tile, a stretch of rows at a time, and in that a left column at a time against the
 * whole right block. It belongs to one thread.
 *
 * <p>Sums run backward from the anchor and forward from it, and a window is one of each. So a
 * result costs the same for any window, and no value is ever subtracted. Regular columns need only
 * the sum of products. Others need six sums, since each pair has rows of its own.
 */
final class PairKernel {
  /** A variance below this share of the squared sum has lost too many digits to cancellation. */
  private static final double CANCELLATION = 1e-4;

  private final Rolling rolling;
  private final double[][] columns;
  private final Tile tile;
  private final Block lefts;
  private final Block rights;
  private final PairSums zero;
  private final PairSums total;
  private final PairSums forwardStore;
  private final PairSums[] backwardStore;
  private final PairSums[] backward;
  private PairSums forward;
  private Stretch stretch = new Stretch(0, 0, 1);
  private boolean regular;
  private int left;
  private int from;
  private int to;
  private int step;

  /**
   * Makes room for stretches of up to {@code steps} rows. NaN and infinities are missing values.
   */
  PairKernel(Rolling rolling, double[][] columns, Tile tile, int steps) {
    this.rolling = rolling;
    this.columns = columns;
    this.tile = tile;
    int span = (int) Math.min(rows(), rolling.window() - 1L + steps);
    lefts = new Block(rolling, columns, tile.leftFrom(), tile.leftTo(), steps, span);
    rights =
        tile.isDiagonal()
            ? lefts
            : new Block(rolling, columns, tile.rightFrom(), tile.rightTo(), steps, span);
    zero = new PairSums(tile.rightWidth());
    total = new PairSums(tile.rightWidth());
    forwardStore = new PairSums(tile.rightWidth());
    backwardStore = new PairSums[steps];
    Arrays.setAll(backwardStore, i -> new PairSums(tile.rightWidth()));
    backward = backwardStore.clone();
    forward = zero;
  }

  private int rows() {
    return columns[tile.leftFrom()].length;
  }

  void load(int anchor, int length) {
    stretch = new Stretch(anchor, length, Math.min(rolling.window(), rows()));
    lefts.load(stretch);
    if (!tile.isDiagonal()) {
      rights.load(stretch);
    }
  }

  /** Starts on a place in the left block and a range of places in the right, before the anchor. */
  void start(int leftPlace, int rightFrom, int rightTo) {
    left = leftPlace;
    from = rightFrom;
    to = rightTo;
    regular = !lefts.irregular[left] && !rights.anyIrregular;
    PairSums sums = zero;
    for (int i = stretch.length() - 1, row = stretch.anchor() - 1; i >= 0; i--) {
      for (; row >= stretch.start(i); row--) {
        sums = plus(sums, row, backwardStore[i]);
      }
      backward[i] = sums;
    }
    forward = zero;
    step = -1;
  }

  /** Moves to the next row of the stretch. */
  void advance() {
    forward = plus(forward, stretch.anchor() + ++step, forwardStore);
  }

  private PairSums plus(PairSums sums, int row, PairSums target) {
    int slot = row - stretch.start(0);
    if (lefts.present[slot][left] == 0) {
      return sums;
    } else if (regular) {
      target.addProducts(sums, lefts.shifted[slot][left], rights.shifted[slot], from, to);
    } else {
      target.addRow(
          sums, lefts.shifted[slot][left], rights.shifted[slot], rights.present[slot], from, to);
    }
    return target;
  }

  /**
   * Returns the current row's results by place in the right block, NaN for null, until the next
   * call.
   */
  double[] results() {
    double[] results = total.xy;
    int rows = stretch.anchor() + step + 1 - stretch.start(step);
    boolean correlation = rolling.statistic() == Rolling.Statistic.CORR;
    double scale = lefts.scales[step][left];
    if (rows < rolling.leastRows() || (regular && Double.isNaN(scale))) {
      Arrays.fill(results, from, to, Double.NaN);
      return results;
    } else if (regular) {
      Loops.normalize(
          results,
          backward[step].xy,
          forward.xy,
          rows * lefts.means[step][left],
          rights.means[step],
          correlation ? scale : 1.0 / (rows - 1),
          rights.scales[step],
          from,
          to);
    } else {
      combine(backward[step], forward, correlation);
      settle(correlation);
    }
    if (correlation) {
      Loops.clamp(results, from, to);
    }
    return results;
  }

  private void combine(PairSums a, PairSums b, boolean correlation) {
    Loops.add(total.count, a.count, b.count, from, to);
    Loops.add(total.x, a.x, b.x, from, to);
    Loops.add(total.y, a.y, b.y, from, to);
    Loops.center(total.xx, total.count, a.xx, b.xx, total.x, total.x, from, to);
    Loops.center(total.yy, total.count, a.yy, b.yy, total.y, total.y, from, to);
    Loops.center(total.xy, total.count, a.xy, b.xy, total.x, total.y, from, to);
    if (correlation) {
      Loops.divideByRoot(total.xy, total.xx, total.yy, from, to);
    } else {
      Loops.divideByPairs(total.xy, total.count, from, to);
    }
  }

  /** Replaces the results that have too few rows, or cannot be trusted. */
  private void settle(boolean correlation) {
    double least = rolling.leastRows();
    double[] count = total.count;
    double[] x = total.x;
    double[] y = total.y;
    double[] xx = total.xx;
    double[] yy = total.yy;
    for (int i = from; i < to; i++) {
      if (count[i] < least) {
        total.xy[i] = Double.NaN;
      } else if (!(xx[i] > CANCELLATION * x[i] * x[i] && yy[i] > CANCELLATION * y[i] * y[i])) {
        boolean constant = (xx[i] == 0 && x[i] == 0) || (yy[i] == 0 && y[i] == 0);
        total.xy[i] = constant ? (correlation ? Double.NaN : 0) : onePair(i);
      }
    }
  }

  private double onePair(int right) {
    return OnePair.compute(
        rolling,
        columns[tile.leftFrom() + left],
        columns[tile.rightFrom() + right],
        stretch.anchor() + step);
  }
}
