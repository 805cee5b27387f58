package dev.skiff;

import com.google.common.collect.Iterators;
import dev.skiff.internal.frame.RollingMatrices;
import java.util.List;
import java.util.stream.IntStream;

/** The correlations or covariances of all pairs of a {@link LocalFrame}'s columns in one window. */
public final class WindowMatrix {
  private final int row;
  private final List<String> columns;
  private final double[][] values;

  private WindowMatrix(RollingMatrices source, int window) {
    row = source.row(window);
    columns = source.names();
    values = source.matrix(window);
  }

  static Iterable<WindowMatrix> each(RollingMatrices source) {
    return () ->
        Iterators.transform(
            IntStream.range(0, source.size()).iterator(),
            window -> new WindowMatrix(source, window));
  }

  /** Returns the frame's row with which the window ends. */
  public int row() {
    return row;
  }

  /** Returns the names of the matrix's rows, which are also those of its columns. */
  public List<String> columns() {
    return columns;
  }

  /** Returns the symmetric matrix, with NaN for null. It is the caller's to keep or change. */
  public double[][] values() {
    return values;
  }
}
