package dev.skiff.it.fuzz;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Makes a failing example small. */
public final class Shrinker {
  /** An example that is generated from choices. */
  public interface Shrinkable<T> {
    String script();

    /** The most promising first. They come from edited choices, never text, so each is valid. */
    List<T> smaller();
  }

  private Shrinker() {}

  public static <T extends Shrinkable<T>> T shrink(
      T failing, Predicate<T> stillFails, Duration patience) {
    long deadline = System.nanoTime() + patience.toNanos();
    Set<String> tried = new HashSet<>();
    T smallest = failing;
    for (Optional<T> next = Optional.of(failing); next.isPresent(); ) {
      smallest = next.get();
      next =
          smallest.smaller().stream()
              .takeWhile(candidate -> System.nanoTime() - deadline < 0)
              .filter(candidate -> tried.add(candidate.script()) && stillFails.test(candidate))
              .findFirst();
    }
    return smallest;
  }
}
