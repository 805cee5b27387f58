package dev.skiff.internal.rewrite.pairs;

/**
 * For one column against each of a block's, sums over some of the rows in which both are present.
 */
final class PairSums {
  final double[] count;
  final double[] x;
  final double[] y;
  final double[] xx;
  final double[] yy;
  final double[] xy;

  PairSums(int width) {
    count = new double[width];
    x = new double[width];
    y = new double[width];
    xx = new double[width];
    yy = new double[width];
    xy = new double[width];
  }

  /** Becomes {@code sums}, which may be these, plus one row. Only the products are kept. */
  void addProducts(PairSums sums, double left, double[] right, int from, int to) {
    Loops.addScaled(xy, sums.xy, left, right, from, to);
  }

  /** Becomes {@code sums}, which may be these, plus a row in which the left value is present. */
  void addRow(PairSums sums, double left, double[] right, double[] present, int from, int to) {
    Loops.add(count, sums.count, present, from, to);
    Loops.addScaled(x, sums.x, left, present, from, to);
    Loops.addScaled(xx, sums.xx, left * left, present, from, to);
    Loops.add(y, sums.y, right, from, to);
    Loops.addSquares(yy, sums.yy, right, from, to);
    Loops.addScaled(xy, sums.xy, left, right, from, to);
  }
}
