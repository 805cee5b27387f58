package dev.skiff.internal.rewrite.pairs;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;

/**
 * One pair's windows, in memory that grows only with the square root of their length.
 *
 * <p>As in the kernel, a window is the end of one stretch and the start of the next. Of the earlier
 * stretch only the moments from each segment on are kept. A segment's own rows are read a second
 * time when the window's start reaches it.
 */
final class LongWindow {
  private final int window;
  private final int segmentRows;
  private final Supplier<Moments> readAgain;
  private final List<Moments> segments = new ArrayList<>();
  private final Deque<Moments> fromSegments = new ArrayDeque<>();
  private final Deque<Moments> fromRows = new ArrayDeque<>();
  private Moments forward = Moments.NONE;
  private Moments segment = Moments.NONE;
  private int step;

  /** {@code readAgain} gives the rows that were added, one by one from the first. */
  LongWindow(int window, Supplier<Moments> readAgain) {
    this.window = window;
    this.readAgain = readAgain;
    segmentRows = (int) Math.sqrt(window);
  }

  /** Returns the window that ends with the next row. */
  Moments add(Moments row) {
    if (step % segmentRows == 0 && !fromSegments.isEmpty()) {
      List<Moments> rows = new ArrayList<>();
      while (rows.size() < Math.min(segmentRows, window - step)) {
        rows.add(readAgain.get());
      }
      fillWithTails(fromRows, rows, fromSegments.pop());
    }
    forward = forward.plus(row);
    segment = segment.plus(row);
    Moments all = fromRows.isEmpty() ? forward : fromRows.pop().plus(forward);
    if (++step % segmentRows == 0 || step == window) {
      segments.add(segment);
      segment = Moments.NONE;
    }
    if (step == window) {
      fillWithTails(fromSegments, segments, Moments.NONE);
      segments.clear();
      forward = Moments.NONE;
      step = 0;
    }
    return all;
  }

  /** Stacks the moments of all that follows each part, with those after the first on top. */
  private static void fillWithTails(Deque<Moments> stack, List<Moments> parts, Moments rest) {
    Moments tail = rest;
    for (int i = parts.size() - 1; i >= 0; i--) {
      stack.push(tail);
      tail = parts.get(i).plus(tail);
    }
  }
}
