package dev.skiff.it.fuzz;

import dev.skiff.bench.race.Command;
import dev.skiff.bench.race.UsageException;

/** The queries or programs that the arguments of bin/fuzz ask for. */
public record Batch(int count, int seed, int first) {
  public static Batch parse(String[] arguments, int defaultCount) {
    if (arguments.length > 3) {
      throw new UsageException("Usage: bin/fuzz [programs] [COUNT [SEED [FIRST]]]");
    }
    return new Batch(
        argument(arguments, 0, "a count", 1, defaultCount),
        argument(arguments, 1, "a seed", 0, 1),
        argument(arguments, 2, "the first number", 0, 0));
  }

  private static int argument(String[] all, int index, String meaning, int least, int otherwise) {
    return index < all.length ? Command.integer(all[index], meaning, least, 1 << 29) : otherwise;
  }
}
