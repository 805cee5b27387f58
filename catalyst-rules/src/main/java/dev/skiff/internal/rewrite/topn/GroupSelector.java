package dev.skiff.internal.rewrite.topn;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongPredicate;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * Drops rows that cannot rank within a limit in their group. It may let others through too, but
 * rows of a group that tie come out in the order in which they went in.
 *
 * <p>When memory is full, or would be with a full set of top rows in every group seen so far, it
 * releases what it holds and starts again. If it has not dropped most rows by then, the groups are
 * too many or too small, and it lets the rest of the input pass.
 */
public final class GroupSelector {
  /** What a group takes besides its key and its rows: a map entry, and a list with its owner. */
  private static final int GROUP_OVERHEAD = 128;

  /** Any more would wait on main memory for every row, and so be no faster than sorting. */
  private static final int MOST_GROUPS = 1 << 15;

  private final Function<InternalRow, UnsafeRow> keyOf;
  private final TopRows.Rules rules;
  private final LongPredicate fits;
  private final Runnable released;
  private final Map<UnsafeRow, TopRows> groups = new HashMap<>();
  private final Deque<UnsafeRow> ready = new ArrayDeque<>();
  private long bytes;
  private long bytesWhenFull;
  private long offered;
  private boolean passing;

  /**
   * Keys are equal if their bytes are. The function may reuse the row that it returns.
   *
   * @param fits tells whether it may hold so many bytes
   * @param released is called when it has let go of all
   */
  public GroupSelector(
      Function<InternalRow, UnsafeRow> keyOf,
      Comparator<InternalRow> order,
      Ranking ranking,
      int limit,
      LongPredicate fits,
      Runnable released) {
    this.keyOf = keyOf;
    this.rules = new TopRows.Rules(order, ranking, limit);
    this.fits = fits;
    this.released = released;
  }

  /**
   * Takes a row, and returns the first that is ready, or null. Call {@link #poll} for the others
   * before changing the row or adding another.
   */
  public @Nullable UnsafeRow add(UnsafeRow row) {
    // Even queueing a row that only passes would cost a write barrier.
    return passing ? row : select(row);
  }

  private @Nullable UnsafeRow select(UnsafeRow row) {
    UnsafeRow key = keyOf.apply(row);
    TopRows top = groups.get(key);
    if (top == null) {
      top = new TopRows(rules);
      groups.put(key.copy(), top);
      bytes += GROUP_OVERHEAD + TopRows.bytes(key);
      bytesWhenFull += rules.limit() * TopRows.bytes(row);
    }
    bytes += top.offer(row);
    offered++;
    if (!fits.test(Math.max(bytes, bytesWhenFull)) || groups.size() > MOST_GROUPS) {
      release();
      passing = 2L * ready.size() > offered;
      offered = 0;
    }
    return poll();
  }

  /** Makes every row that is held ready, as at the end of the input. */
  public void release() {
    groups.values().forEach(top -> top.finish().forEach(ready::add));
    groups.clear();
    bytes = 0;
    bytesWhenFull = 0;
    released.run();
  }

  /** Returns the next row that is ready, or null. */
  public @Nullable UnsafeRow poll() {
    return ready.poll();
  }
}
