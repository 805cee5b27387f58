package dev.skiff.internal.rewrite.pairs;

import com.google.common.base.Preconditions;
import java.io.Serializable;
import java.util.Locale;
import org.apache.spark.sql.types.Decimal;
import org.jspecify.annotations.Nullable;

/**
 * What to compute for each pair of columns, with pandas' meaning.
 *
 * @param window how many rows each result covers, ending with its own
 * @param minPeriods in how many of those both columns must be present
 */
public record Rolling(Statistic statistic, int window, int minPeriods) implements Serializable {
  public enum Statistic {
    CORR,
    COV;

    /** Returns the name of the result's column. */
    public String column() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Wider blocks make longer vector loops, until a stretch of rows no longer fits the cache. */
  private static final int WIDEST_BLOCK = 512;

  private static final int NARROWEST_BLOCK = 16;
  private static final int CELLS_PER_BLOCK = 1 << 16;

  public Rolling {
    Preconditions.checkArgument(window >= 1, "The window must be at least 1, but is %s", window);
    Preconditions.checkArgument(
        minPeriods >= 0 && minPeriods <= window,
        "minPeriods must be between 0 and the window, %s, but is %s",
        window,
        minPeriods);
  }

  /** Returns how many columns a side of a {@link Tile} should have at most. */
  public int blockWidth() {
    return Math.max(NARROWEST_BLOCK, Math.min(WIDEST_BLOCK, CELLS_PER_BLOCK / window));
  }

  /** Returns the fewest rows that give a result. */
  int leastRows() {
    return Math.max(2, minPeriods);
  }

  /** Returns a Catalyst number as the kernel takes it, which is NaN for null. */
  public static double valueOf(@Nullable Object number) {
    return number == null
        ? Double.NaN
        : number instanceof Decimal decimal ? decimal.toDouble() : ((Number) number).doubleValue();
  }
}
