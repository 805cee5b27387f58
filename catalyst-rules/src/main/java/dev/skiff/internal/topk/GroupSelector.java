package dev.skiff.internal.topk;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * Drops rows that cannot rank within a limit in their group. It may let others through too, but
 * rows of a group that tie come out in the order in which they went in.
 *
 * <p>When memory is full it releases what it holds and starts again. If it has not dropped most
 * rows by then, the groups are too many or too small, and it lets the rest of the input pass.
 */
public final class GroupSelector {
  /** What a group takes besides its key and its rows: a map entry, and a list with its owner. */
  private static final int GROUP_OVERHEAD = 128;

  /** Any more would wait on main memory for every row, and so be no faster than sorting. */
  private static final int MOST_GROUPS = 1 << 15;

  private final Function<InternalRow, UnsafeRow> keyOf;
  private final Leaders.Rules rules;
  private final long mostBytes;
  private final Map<UnsafeRow, Leaders> groups = new HashMap<>();
  private final Deque<UnsafeRow> ready = new ArrayDeque<>();
  private long bytes;
  private long offered;
  private boolean passing;

  /** Keys are equal if their bytes are. The function may reuse the row that it returns. */
  public GroupSelector(
      Function<InternalRow, UnsafeRow> keyOf,
      Comparator<InternalRow> order,
      Ranking ranking,
      int limit,
      long mostBytes) {
    this.keyOf = keyOf;
    this.rules = new Leaders.Rules(order, ranking, limit);
    this.mostBytes = mostBytes;
  }

  /** Takes a row. Call {@link #poll} until it gives null before changing it or adding another. */
  public void add(UnsafeRow row) {
    if (passing) {
      ready.add(row);
      return;
    }
    UnsafeRow key = keyOf.apply(row);
    Leaders leaders = groups.get(key);
    if (leaders == null) {
      leaders = new Leaders(rules);
      groups.put(key.copy(), leaders);
      bytes += GROUP_OVERHEAD + Leaders.bytes(key);
    }
    bytes += leaders.offer(row);
    offered++;
    if (bytes > mostBytes || groups.size() > MOST_GROUPS) {
      release();
      passing = 2L * ready.size() > offered;
      offered = 0;
    }
  }

  /** Makes every row that is held ready, as at the end of the input. */
  public void release() {
    groups.values().forEach(leaders -> leaders.finish().forEach(ready::add));
    groups.clear();
    bytes = 0;
  }

  /** Returns the next row that is ready, or null. */
  public @Nullable UnsafeRow poll() {
    return ready.poll();
  }
}
