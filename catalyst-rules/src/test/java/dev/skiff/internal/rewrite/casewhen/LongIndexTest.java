package dev.skiff.internal.rewrite.casewhen;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LongIndexTest {
  private final Random random = new Random(1);

  /** Small steps give an array, and large ones a hash table or a search. */
  @Test
  void findsTheFirstSetThatHoldsAKey() {
    for (int trial = 0; trial < 2000; trial++) {
      long step = 1L << (random.nextInt(3) * 20);
      long origin = List.of(0L, Long.MIN_VALUE, Long.MAX_VALUE).get(random.nextInt(3));
      boolean ranges = random.nextBoolean();
      List<Keys> sets = new ArrayList<>();
      for (int count = random.nextInt(40); count > 0; count--) {
        long low = origin + step * random.nextInt(-20, 20);
        sets.add(Keys.between(low, ranges ? low + step * random.nextInt(-1, 4) : low));
      }
      LongIndex index = LongIndex.of(sets);
      for (int probe = 0; probe < 100; probe++) {
        long key = origin + step * random.nextInt(-25, 25) + random.nextInt(-1, 2);
        assertEquals(first(sets, key), index.find(key), () -> key + " in " + sets);
      }
    }
  }

  private static int first(List<Keys> sets, long key) {
    return IntStream.range(0, sets.size())
        .filter(
            i ->
                sets.get(i).spans().stream()
                    .anyMatch(span -> span.low() <= key && key <= span.high()))
        .findFirst()
        .orElse(sets.size());
  }
}
