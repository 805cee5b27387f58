package dev.skiff.internal.rewrite.pairs;

/**
 * The kernel's inner loops. The JIT compiles each to vector instructions, but only while it stays
 * this small and uses one index for all its arrays.
 */
final class Loops {
  private Loops() {}

  static void add(double[] out, double[] a, double[] b, int from, int to) {
    for (int i = from; i < to; i++) {
      out[i] = a[i] + b[i];
    }
  }

  static void addScaled(
      double[] out, double[] sum, double factor, double[] values, int from, int to) {
    for (int i = from; i < to; i++) {
      out[i] = sum[i] + factor * values[i];
    }
  }

  static void addSquares(double[] out, double[] sum, double[] values, int from, int to) {
    for (int i = from; i < to; i++) {
      out[i] = sum[i] + values[i] * values[i];
    }
  }

  /** Turns a sum of products, in two parts, into the count times the products about the means. */
  static void center(
      double[] out,
      double[] count,
      double[] a,
      double[] b,
      double[] x,
      double[] y,
      int from,
      int to) {
    for (int i = from; i < to; i++) {
      out[i] = count[i] * (a[i] + b[i]) - x[i] * y[i];
    }
  }

  /** Centres and scales a sum of products, in two parts, of columns that have the same rows. */
  static void normalize(
      double[] out,
      double[] a,
      double[] b,
      double sum,
      double[] means,
      double scale,
      double[] scales,
      int from,
      int to) {
    for (int i = from; i < to; i++) {
      out[i] = (a[i] + b[i] - sum * means[i]) * scale * scales[i];
    }
  }

  static void divideByRoot(double[] values, double[] a, double[] b, int from, int to) {
    for (int i = from; i < to; i++) {
      values[i] /= Math.sqrt(a[i] * b[i]);
    }
  }

  static void divideByPairs(double[] values, double[] count, int from, int to) {
    for (int i = from; i < to; i++) {
      values[i] /= count[i] * (count[i] - 1);
    }
  }

  static void clamp(double[] values, int from, int to) {
    for (int i = from; i < to; i++) {
      values[i] = Math.max(-1.0, Math.min(1.0, values[i]));
    }
  }
}
