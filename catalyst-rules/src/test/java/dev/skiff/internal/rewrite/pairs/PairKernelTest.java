package dev.skiff.internal.rewrite.pairs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import dev.skiff.internal.rewrite.pairs.Rolling.Statistic;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Compares the kernel, streamed and dense, with exact arithmetic. */
class PairKernelTest {
  private static final int ROWS = 45;
  private static final ValueRange ANY =
      ValueRange.around(
          ImmutableRangeSet.of(Range.closed(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY)),
          true);

  private final Random random = new Random(9);

  @Test
  void completeColumns() {
    check(noise(), noise(), noise(), column(row -> row), column(row -> -2.0 * row));
  }

  @Test
  void gapsAndInfinitiesAreMissing() {
    check(
        gapped(noise()),
        gapped(noise()),
        noise(),
        column(row -> Double.NaN),
        column(row -> row < 20 ? Double.NaN : row * row),
        column(row -> row % 9 == 0 ? Double.NEGATIVE_INFINITY : random.nextDouble()));
  }

  @Test
  void largePricesWithTinyVariance() {
    check(prices(), prices(), prices());
    check(gapped(prices()), gapped(prices()), prices());
  }

  @Test
  void aHugeValueLeavesNoTrace() {
    double[] spike = column(row -> row == 14 || row == 17 ? 1e18 : random.nextGaussian());
    check(spike, noise(), column(row -> row < 22 ? 1e12 + row : random.nextGaussian()));
    check(spike, column(row -> row == 14 ? Double.NaN : random.nextGaussian()), gapped(noise()));
  }

  @Test
  void valuesWhoseSquaresOverflowOrUnderflow() {
    check(
        column(row -> 1e200 * random.nextGaussian()),
        column(row -> 1e-200 * random.nextGaussian()),
        column(row -> row == 21 ? -1e100 : random.nextGaussian()),
        gapped(noise()));
  }

  @Test
  void constantWindows() {
    check(column(row -> 0.1), column(row -> row < 25 ? 1e9 + 0.1 : random.nextDouble()), noise());
    check(
        gapped(column(row -> row < 20 ? 0.1 : 0.7)),
        column(row -> row % 2 == 0 ? 0.3 : row),
        column(row -> row % 2 == 0 ? row : Double.NaN));
  }

  @Test
  void aMatrixOfSeveralTiles() {
    double[][] columns = Stream.generate(() -> gapped(noise())).limit(300).toArray(double[][]::new);
    Rolling rolling = new Rolling(Statistic.CORR, 12, 6);
    double[][] matrix = DenseMatrix.of(rolling, columns, 30);
    for (int i = 0; i < columns.length; i++) {
      for (int j = 0; j < columns.length; j++) {
        assertEquals(OnePair.compute(rolling, columns[i], columns[j], 30), matrix[i][j], 1e-11);
      }
    }
  }

  private double[] column(IntToDoubleFunction value) {
    return IntStream.range(0, ROWS).mapToDouble(value).toArray();
  }

  private double[] noise() {
    return column(row -> random.nextGaussian());
  }

  private double[] prices() {
    return column(row -> 1e9 + 1e-5 * random.nextGaussian());
  }

  private double[] gapped(double[] values) {
    return column(row -> random.nextInt(4) == 0 ? Double.NaN : values[row]);
  }

  private static void check(double[]... columns) {
    for (Statistic statistic : Statistic.values()) {
      for (int[] shape : new int[][] {{1, 1}, {2, 0}, {7, 7}, {7, 3}, {Integer.MAX_VALUE, 40}}) {
        Rolling rolling = new Rolling(statistic, shape[0], shape[1]);
        Set<List<Integer>> seen = new HashSet<>();
        for (Tile tile : Tile.cover(columns.length, 2)) {
          checkTile(rolling, columns, tile, seen);
        }
        assertEquals(ROWS * columns.length * (columns.length - 1) / 2, seen.size());
      }
    }
  }

  private static void checkTile(
      Rolling rolling, double[][] columns, Tile tile, Set<List<Integer>> seen) {
    List<BitSet> partners =
        IntStream.range(0, tile.leftWidth())
            .mapToObj(left -> bits(tile.firstPartner(left), tile.rightWidth()))
            .toList();
    PairCursor cursor =
        new PairCursor(
            rolling, columns, new PairScope(tile, bits(0, ROWS), partners, ANY), 0, ROWS, () -> {});
    for (PairBatch batch = cursor.next(); batch != null; batch = cursor.next()) {
      for (int i = 0; i < batch.size(); i++) {
        int row = batch.rows[i];
        int left = batch.lefts[i];
        int right = batch.rights[i];
        assertTrue(left < right && seen.add(List.of(row, left, right)));
        Exact exact = Exact.of(rolling, columns[left], columns[right], row);
        String where = rolling + " at " + List.of(row, left, right);
        assertEquals(exact.value, batch.values[i], exact.tolerance, where);
        assertEquals(
            exact.value,
            DenseMatrix.of(rolling, columns, row)[right][left],
            exact.tolerance,
            where);
      }
    }
  }

  private static BitSet bits(int from, int to) {
    BitSet bits = new BitSet();
    bits.set(from, to);
    return bits;
  }

  private record Exact(double value, double tolerance) {
    static Exact of(Rolling rolling, double[] xs, double[] ys, int last) {
      int[] rows =
          IntStream.rangeClosed(Math.max(0, last - rolling.window() + 1), last)
              .filter(row -> Double.isFinite(xs[row]) && Double.isFinite(ys[row]))
              .toArray();
      if (rows.length < Math.max(2, rolling.minPeriods())) {
        return new Exact(Double.NaN, 0);
      }
      BigDecimal xy = covariance(xs, ys, rows);
      BigDecimal spread =
          covariance(xs, xs, rows).multiply(covariance(ys, ys, rows)).sqrt(MathContext.DECIMAL64);
      if (rolling.statistic() == Statistic.COV) {
        return new Exact(xy.doubleValue(), 1e-11 * spread.doubleValue());
      }
      return new Exact(
          spread.signum() == 0
              ? Double.NaN
              : xy.divide(spread, MathContext.DECIMAL64).doubleValue(),
          1e-11);
    }

    private static BigDecimal covariance(double[] xs, double[] ys, int[] rows) {
      BigDecimal x = BigDecimal.ZERO;
      BigDecimal y = BigDecimal.ZERO;
      BigDecimal xy = BigDecimal.ZERO;
      for (int row : rows) {
        x = x.add(new BigDecimal(xs[row]));
        y = y.add(new BigDecimal(ys[row]));
        xy = xy.add(new BigDecimal(xs[row]).multiply(new BigDecimal(ys[row])));
      }
      return xy.multiply(BigDecimal.valueOf(rows.length))
          .subtract(x.multiply(y))
          .divide(BigDecimal.valueOf(rows.length * (rows.length - 1L)), MathContext.DECIMAL64);
    }
  }
}
