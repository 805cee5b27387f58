package dev.skiff.internal.rewrite.topn;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one group that may still rank within a limit. Rows collect until there are twice as
 * many as last time, and then a stable sort cuts them down. That costs a heap's logarithmic time
 * per row, and unlike a heap it keeps ties, in their order of arrival.
 */
final class TopRows {
  /** What a kept row takes besides its bytes: two objects and a reference. */
  private static final int ROW_OVERHEAD = 64;

  record Rules(Comparator<InternalRow> order, Ranking ranking, int limit) {}

  private final Rules rules;
  private final ArrayList<UnsafeRow> rows = new ArrayList<>(2);
  private int room;

  /** The last row that ranks within the limit, once there are enough to tell. */
  private @Nullable UnsafeRow last;

  TopRows(Rules rules) {
    this.rules = rules;
    room = 2 * rules.limit;
  }

  /** Keeps a copy of the row unless it is beaten already. Returns the change in bytes held. */
  long offer(UnsafeRow row) {
    if (last != null) {
      int comparison = rules.order.compare(row, last);
      if (comparison > 0 || (comparison == 0 && rules.ranking == Ranking.ROW_NUMBER)) {
        return 0;
      }
    }
    rows.add(row.copy());
    return bytes(row) - (rows.size() < room ? 0 : cut());
  }

  List<UnsafeRow> finish() {
    if (rows.size() > rules.limit) {
      cut();
    }
    return rows;
  }

  /** Drops the rows that rank past the limit, and returns their bytes. */
  private long cut() {
    rows.sort(rules.order);
    int kept = 1;
    int rank = 1;
    for (; kept < rows.size(); kept++) {
      if (rules.ranking == Ranking.ROW_NUMBER || !tiesWithPrevious(kept)) {
        rank = rules.ranking == Ranking.DENSE_RANK ? rank + 1 : kept + 1;
        if (rank > rules.limit) {
          break;
        }
      }
    }
    if ((rules.ranking == Ranking.DENSE_RANK ? rank : kept) >= rules.limit) {
      last = rows.get(kept - 1);
    }
    long freed = 0;
    while (rows.size() > kept) {
      freed += bytes(rows.remove(rows.size() - 1));
    }
    room = 2 * Math.max(kept, rules.limit);
    return freed;
  }

  private boolean tiesWithPrevious(int position) {
    return rules.order.compare(rows.get(position - 1), rows.get(position)) == 0;
  }

  static long bytes(UnsafeRow row) {
    return (long) ROW_OVERHEAD + row.getSizeInBytes();
  }
}
