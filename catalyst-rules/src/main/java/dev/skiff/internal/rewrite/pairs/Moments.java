package dev.skiff.internal.rewrite.pairs;

/**
 * The moments of a pair over some rows. Each mean is held as a distance from a value of its column,
 * so large values that lie close together lose no digits.
 */
record Moments(
    int count,
    double pivotX,
    double pivotY,
    double meanX,
    double meanY,
    double xx,
    double yy,
    double xy) {
  static final Moments NONE = new Moments(0, 0, 0, 0, 0, 0, 0, 0);

  static Moments of(double x, double y) {
    return Double.isFinite(x) && Double.isFinite(y) ? new Moments(1, x, y, 0, 0, 0, 0, 0) : NONE;
  }

  Moments plus(Moments other) {
    if (count == 0 || other.count == 0) {
      return count == 0 ? other : this;
    }
    double share = (double) other.count / (count + other.count);
    double weight = count * share;
    double dx = (other.pivotX - pivotX) + (other.meanX - meanX);
    double dy = (other.pivotY - pivotY) + (other.meanY - meanY);
    return new Moments(
        count + other.count,
        pivotX,
        pivotY,
        meanX + dx * share,
        meanY + dy * share,
        xx + other.xx + dx * dx * weight,
        yy + other.yy + dy * dy * weight,
        xy + other.xy + dx * dy * weight);
  }

  /** Returns NaN if there is no result. */
  double result(Rolling rolling) {
    if (count < rolling.leastRows()) {
      return Double.NaN;
    }
    return rolling.statistic() == Rolling.Statistic.CORR
        ? Math.max(-1, Math.min(1, xy / (Math.sqrt(xx) * Math.sqrt(yy))))
        : xy / (count - 1);
  }
}
