package dev.skiff.internal.rewrite.pairs;

/** One window of one pair, slowly, and accurately whatever the values. */
final class OnePair {
  private OnePair() {}

  /** Returns the result for the window that ends with a row, or NaN if there is none. */
  static double compute(Rolling rolling, double[] xs, double[] ys, int last) {
    int first = Math.max(0, last - rolling.window() + 1);
    int count = 0;
    int pivot = first;
    double largestX = 0;
    double largestY = 0;
    for (int row = first; row <= last; row++) {
      if (Double.isFinite(xs[row]) && Double.isFinite(ys[row])) {
        count++;
        pivot = row;
        largestX = Math.max(largestX, Math.abs(xs[row]));
        largestY = Math.max(largestY, Math.abs(ys[row]));
      }
    }
    if (count < rolling.leastRows()) {
      return Double.NaN;
    }
    // Scaling by a power of two is exact, and leaves nothing that could overflow.
    double scaleX = Math.scalb(1.0, -Math.getExponent(largestX));
    double scaleY = Math.scalb(1.0, -Math.getExponent(largestY));
    double meanX = 0;
    double meanY = 0;
    double xx = 0;
    double yy = 0;
    double xy = 0;
    for (int row = first, seen = 0; row <= last; row++) {
      if (Double.isFinite(xs[row]) && Double.isFinite(ys[row])) {
        double dx = (xs[row] * scaleX - xs[pivot] * scaleX) - meanX;
        double dy = (ys[row] * scaleY - ys[pivot] * scaleY) - meanY;
        double share = 1.0 / ++seen;
        meanX += dx * share;
        meanY += dy * share;
        xx += dx * dx * (1 - share);
        yy += dy * dy * (1 - share);
        xy += dx * dy * (1 - share);
      }
    }
    return rolling.statistic() == Rolling.Statistic.CORR
        ? Math.max(-1, Math.min(1, xy / Math.sqrt(xx * yy)))
        : Math.scalb(xy / (count - 1), Math.getExponent(largestX) + Math.getExponent(largestY));
  }
}
