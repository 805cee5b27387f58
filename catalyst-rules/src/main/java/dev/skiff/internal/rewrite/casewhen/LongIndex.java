package dev.skiff.internal.rewrite.casewhen;

import com.google.common.collect.Range;
import com.google.common.collect.RangeMap;
import com.google.common.collect.TreeRangeMap;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * Gives the position of the first set that holds a long key, or the number of sets if none does.
 */
public abstract sealed class LongIndex implements Serializable {
  /** The most entries of an array that is indexed by the key itself. */
  private static final int MOST_DENSE = 4096;

  public abstract int find(long key);

  static LongIndex of(List<Keys> sets) {
    Search search = new Search(sets);
    long[] starts = search.starts;
    if (starts.length > 1) {
      long width = starts[starts.length - 1] - starts[1];
      if (width >= 0 && width < MOST_DENSE) {
        return new Dense(search, starts[1] - 1, starts[starts.length - 1]);
      }
    }
    return sets.stream().anyMatch(Keys::hasRanges) ? search : new Hashed(sets);
  }

  /** Cuts the line of all longs into stretches that have one answer, and searches those. */
  private static final class Search extends LongIndex {
    private final long[] starts;
    private final int[] answers;

    Search(List<Keys> sets) {
      RangeMap<Long, Integer> stretches = TreeRangeMap.create();
      stretches.put(Range.atLeast(Long.MIN_VALUE), sets.size());
      for (int set = sets.size() - 1; set >= 0; set--) {
        for (Keys.Span span : sets.get(set).spans()) {
          stretches.put(
              span.high() == Long.MAX_VALUE
                  ? Range.atLeast(span.low())
                  : Range.closedOpen(span.low(), span.high() + 1),
              set);
        }
      }
      Map<Range<Long>, Integer> ordered = stretches.asMapOfRanges();
      starts = Longs.toArray(ordered.keySet().stream().map(Range::lowerEndpoint).toList());
      answers = Ints.toArray(ordered.values());
    }

    @Override
    public int find(long key) {
      // The number of steps does not depend on the key, so the JIT can use conditional moves.
      int first = 0;
      for (int count = starts.length; count > 1; count -= count >>> 1) {
        int middle = first + (count >>> 1);
        first = starts[middle] <= key ? middle : first;
      }
      return answers[first];
    }
  }

  /** An answer for each key between two ends. Keys beyond an end share its answer. */
  private static final class Dense extends LongIndex {
    private final long low;
    private final long high;
    private final int[] answers;

    Dense(Search search, long low, long high) {
      this.low = low;
      this.high = high;
      answers = new int[(int) (high - low) + 1];
      Arrays.setAll(answers, i -> search.find(low + i));
    }

    @Override
    public int find(long key) {
      return answers[(int) (Math.min(Math.max(key, low), high) - low)];
    }
  }

  /** Open addressing, in a table that is at most a quarter full. */
  private static final class Hashed extends LongIndex {
    private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

    private final long[] keys;
    private final int[] answers;
    private final int miss;
    private final int shift;

    Hashed(List<Keys> sets) {
      int count = sets.stream().mapToInt(Keys::size).sum();
      keys = new long[8 * Integer.highestOneBit(count + 1)];
      answers = new int[keys.length];
      miss = sets.size();
      shift = Long.numberOfLeadingZeros(keys.length - 1);
      Arrays.fill(answers, miss);
      for (int set = sets.size() - 1; set >= 0; set--) {
        for (Keys.Span span : sets.get(set).spans()) {
          int slot = slot(span.low());
          keys[slot] = span.low();
          answers[slot] = set;
        }
      }
    }

    private int slot(long key) {
      int slot = (int) (((key ^ (key >>> 32)) * GOLDEN_RATIO) >>> shift);
      while (keys[slot] != key && answers[slot] != miss) {
        slot = (slot + 1) & (keys.length - 1);
      }
      return slot;
    }

    @Override
    public int find(long key) {
      return answers[slot(key)];
    }
  }
}
