package dev.skiff.internal.rewrite.pairs;

import java.util.List;

/** All pairs of one window, as a symmetric matrix. */
public final class DenseMatrix {
  /** Below this many columns, waking another thread costs more than it saves. */
  private static final int PARALLEL_COLUMNS = 128;

  /** A tile of this width is mirrored within the cache. */
  private static final int BLOCK_WIDTH = 256;

  private DenseMatrix() {}

  /** Returns the matrix for the window that ends with a row. NaN stands for null. */
  public static double[][] of(Rolling rolling, double[][] columns, int row) {
    double[][] matrix = new double[columns.length][columns.length];
    List<Tile> tiles = Tile.cover(columns.length, Math.min(BLOCK_WIDTH, rolling.blockWidth()));
    (columns.length < PARALLEL_COLUMNS ? tiles.stream() : tiles.parallelStream())
        .forEach(tile -> fill(matrix, new PairKernel(rolling, columns, tile, 1), tile, row));
    for (int i = 0; i < columns.length; i++) {
      matrix[i][i] = OnePair.compute(rolling, columns[i], columns[i], row);
    }
    return matrix;
  }

  private static void fill(double[][] matrix, PairKernel kernel, Tile tile, int row) {
    kernel.load(row, 1);
    for (int place = 0; place < tile.leftWidth(); place++) {
      int left = tile.leftFrom() + place;
      kernel.start(place, tile.firstPartner(place), tile.rightWidth());
      kernel.advance();
      double[] results = kernel.results();
      for (int i = tile.firstPartner(place); i < tile.rightWidth(); i++) {
        matrix[left][tile.rightFrom() + i] = results[i];
        matrix[tile.rightFrom() + i][left] = results[i];
      }
    }
  }
}
