package dev.skiff.internal.operator.aggregate;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.Selection;
import dev.skiff.internal.run.Batches;
import dev.skiff.internal.run.Flow;
import dev.skiff.internal.run.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Aggregates consecutive splits on one thread, into one {@link Partial} or several. */
final class Partials {
  /** A table of more groups than this misses the CPU's cache, and is costly to double. */
  private static final int MANY_GROUPS = 64 * Batch.ROWS;

  private static final int SAMPLED_KEYS = Math.min(256, Batch.ROWS);

  /** New tables are started until more than one in so many of their groups is a repeat. */
  private static final int GROUPS_PER_REPEAT = 8;

  private Partials() {}

  static Partial inOneTable(Run run, HashAggregate plan, Flow stretch) {
    Groups groups = new Groups(run, plan, stretch);
    Batches batches = stretch.inOrder();
    for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
      groups.add(batch);
    }
    return groups.seal();
  }

  /**
   * Starts a new table whenever one is large, for as long as keys seldom come back, as when they
   * are unique or the input is sorted by them. Sealed groups take a fraction of a table's memory.
   */
  static List<Partial> inSmallTables(Run run, HashAggregate plan, Flow stretch) {
    List<Partial> partials = new ArrayList<>();
    List<Batch> samples = new ArrayList<>();
    long sampledRepeats = 0;
    boolean restarts = true;
    Groups groups = new Groups(run, plan, stretch);
    Batches batches = stretch.inOrder();
    for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
      if (restarts && groups.size() + batch.size > MANY_GROUPS && groups.size() > SAMPLED_KEYS) {
        sampledRepeats += samples.stream().mapToLong(groups::countKnown).sum();
        restarts = GROUPS_PER_REPEAT * sampledRepeats <= (long) SAMPLED_KEYS * samples.size();
        if (restarts) {
          Partial full = groups.seal();
          partials.add(full);
          samples.add(sample(full.keys));
          groups = new Groups(run, plan, stretch);
        }
      }
      groups.add(batch);
    }
    partials.add(groups.seal());
    return partials;
  }

  private static Batch sample(Batch keys) {
    int stride = keys.size / SAMPLED_KEYS;
    int[] rows = IntStream.range(0, SAMPLED_KEYS).map(i -> i * stride).toArray();
    return keys.select(new Selection(rows, rows.length));
  }
}
