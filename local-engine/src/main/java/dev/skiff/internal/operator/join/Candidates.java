package dev.skiff.internal.operator.join;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.Selection;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Lists, a batch at a time, the pairs whose keys are equal. */
final class Candidates {
  private final JoinTable table;
  private final int[] keys;
  private final int skip;
  private final int take;
  private int row;
  private int done;

  /**
   * Of the build rows for each of the probe side's {@code keys}, skips the first few and takes at
   * most {@code take}.
   */
  Candidates(JoinTable table, int[] keys, int skip, int take) {
    this.table = table;
    this.keys = keys;
    this.skip = skip;
    this.take = take;
  }

  /** Returns how many pairs there are in all. */
  long count() {
    long count = 0;
    for (int key : keys) {
      count += key < 0 ? 0 : Math.max(0, Math.min(table.rowsWith(key) - skip, take));
    }
    return count;
  }

  /** Returns the next pairs, or null at the end. */
  @Nullable Pairs next() {
    if (row == keys.length || (table.isUnique() && skip > 0)) {
      return null;
    }
    int[] probe = new int[table.isUnique() ? keys.length : Batch.ROWS];
    int[] build = new int[probe.length];
    int size = table.isUnique() ? fillUnique(probe, build) : fill(probe, build);
    if (size < probe.length / 2) {
      // The pairs may be kept for long.
      probe = Arrays.copyOf(probe, size);
      build = Arrays.copyOf(build, size);
    }
    return size == 0 ? null : new Pairs(new Selection(probe, size), new Selection(build, size));
  }

  private int fillUnique(int[] probe, int[] build) {
    int size = 0;
    for (int i = 0; i < keys.length; i++) {
      probe[size] = i;
      build[size] = keys[i];
      size += ~keys[i] >>> 31;
    }
    row = keys.length;
    return size;
  }

  private int fill(int[] probe, int[] build) {
    int size = 0;
    for (; row < keys.length; row++) {
      int key = keys[row];
      if (key >= 0) {
        int first = table.starts[key] + skip + done;
        int left = Math.min(table.starts[key + 1] - first, take - done);
        int count = Math.min(left, probe.length - size);
        for (int i = 0; i < count; i++) {
          probe[size] = row;
          build[size++] = table.members[first + i];
        }
        if (count < left) {
          done += count;
          return size;
        }
        done = 0;
      }
    }
    return size;
  }
}
