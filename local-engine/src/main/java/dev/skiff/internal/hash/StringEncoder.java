package dev.skiff.internal.hash;

import dev.skiff.internal.column.LongVector;
import dev.skiff.internal.column.StringPool;
import dev.skiff.internal.column.StringTable;
import dev.skiff.internal.column.StringVector;
import dev.skiff.internal.column.Vector;
import org.jspecify.annotations.Nullable;

/** Numbers strings by their bytes. A dictionary's entries are each looked up once. */
final class StringEncoder implements KeyEncoder {
  private final StringTable table = new StringTable();
  private @Nullable StringPool lastPool;
  private int[] lastKnown = new int[0];

  @Override
  public LongVector encode(Vector values, int size, boolean add) {
    StringVector strings = (StringVector) values;
    StringPool pool = strings.pool;
    // Two more than each entry's code, so that zero means not looked up yet.
    int[] known =
        add && pool == lastPool
            ? lastKnown
            : pool.dictionary && pool.size <= 8 * size ? new int[pool.size] : null;
    long[] codes = new long[size];
    if (known == null) {
      for (int i = 0; i < size; i++) {
        codes[i] = code(pool, strings.entries[i], add);
      }
    } else {
      for (int i = 0; i < size; i++) {
        int entry = strings.entries[i];
        if (known[entry] == 0) {
          known[entry] = code(pool, entry, add) + 2;
        }
        codes[i] = known[entry] - 2L;
      }
      if (add) {
        lastPool = pool;
        lastKnown = known;
      }
    }
    return new LongVector(codes, values.nulls);
  }

  private int code(StringPool pool, int entry, boolean add) {
    return add ? table.intern(pool, entry) : table.find(pool, entry);
  }

  @Override
  public long bytes() {
    return table.bytes();
  }
}
