package dev.skiff.internal.rewrite.pairs;

import com.google.common.base.Suppliers;
import java.util.BitSet;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Streams the wanted results of one tile for a range of rows. It belongs to one thread. */
public final class PairCursor {
  /** The doubles that the kernel holds for each row of a window and each column of a block. */
  private static final int DOUBLES_PER_CELL = 18;

  private final Supplier<PairKernel> kernel;
  private final PairScope scope;
  private final Runnable checkpoint;
  private final int window;
  private final int to;
  private final int capacity;
  private final List<Integer> lefts;
  private int anchor;
  private int end;
  private int nextLeft;
  private int left;
  private int row;

  /**
   * Creates a cursor over columns of equal length, of which only the tile's need exist.
   *
   * @param checkpoint is called often, and throws to stop the work
   */
  public PairCursor(
      Rolling rolling, double[][] columns, PairScope scope, int from, int to, Runnable checkpoint) {
    this.scope = scope;
    this.checkpoint = checkpoint;
    this.to = to;
    window = Math.min(rolling.window(), to - from);
    kernel = Suppliers.memoize(() -> new PairKernel(rolling, columns, scope.tile(), window));
    capacity =
        (int)
            Math.min(
                PairBatch.CAPACITY, scope.tile().pairs() * (to - from) + scope.tile().rightWidth());
    lefts =
        IntStream.range(0, scope.tile().leftWidth())
            .filter(place -> !scope.partners().get(place).isEmpty())
            .boxed()
            .toList();
    nextLeft = lefts.size();
    end = lefts.isEmpty() ? to : from;
    row = end;
  }

  /** Returns about how much memory a cursor takes, over a table of this shape. */
  public static long bytes(Rolling rolling, int columns, int rows) {
    long width = Math.min(columns, rolling.blockWidth()) + 3L;
    return Double.BYTES * width * DOUBLES_PER_CELL * Math.min(rows, rolling.window());
  }

  /** Returns the next batch, which is never empty, or null at the end. */
  public @Nullable PairBatch next() {
    PairBatch batch = new PairBatch(capacity);
    while (batch.room() >= scope.tile().rightWidth() && (row < end || startColumn())) {
      PairKernel started = kernel.get();
      started.advance();
      if (scope.rows().get(row)) {
        batch.add(row, left, started.results(), scope);
      }
      row++;
    }
    return batch.size() == 0 ? null : batch;
  }

  private boolean startColumn() {
    checkpoint.run();
    if (nextLeft == lefts.size() && !startStretch()) {
      return false;
    }
    left = lefts.get(nextLeft++);
    BitSet partners = scope.partners().get(left);
    kernel.get().start(left, partners.nextSetBit(0), partners.length());
    row = anchor;
    return true;
  }

  /** Anchors are a whole number of windows from the start, so no filter changes a last bit. */
  private boolean startStretch() {
    int wanted = scope.rows().nextSetBit(end);
    if (wanted < 0 || wanted >= to) {
      return false;
    }
    anchor = wanted - (wanted - end) % window;
    end = anchor + Math.min(window, to - anchor);
    kernel.get().load(anchor, end - anchor);
    nextLeft = 0;
    return true;
  }
}
