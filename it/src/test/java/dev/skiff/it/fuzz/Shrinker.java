package dev.skiff.it.fuzz;

import static java.util.Comparator.comparingInt;

import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Makes a failing case small. It edits the generator's choices and tables, never the SQL, so each
 * candidate is again a valid query with one right answer.
 */
final class Shrinker {
  private final Predicate<Case> stillFails;
  private final long deadline;
  private final Set<String> tried = new HashSet<>();

  private Shrinker(Predicate<Case> stillFails, Duration patience) {
    this.stillFails = stillFails;
    this.deadline = System.nanoTime() + patience.toNanos();
  }

  static Case shrink(Case failing, Predicate<Case> stillFails, Duration patience) {
    Shrinker shrinker = new Shrinker(stillFails, patience);
    Case smallest = failing;
    for (Optional<Case> next = Optional.of(failing); next.isPresent(); ) {
      smallest = next.get();
      next = shrinker.step(smallest);
    }
    return smallest;
  }

  /** The query goes first, since a shorter one often needs fewer tables. */
  private Optional<Case> step(Case example) {
    return firstFailing(shorterQueries(example)).or(() -> firstFailing(smallerTables(example)));
  }

  private Optional<Case> firstFailing(Stream<Case> candidates) {
    for (Case candidate : candidates.toList()) {
      if (System.nanoTime() - deadline > 0) {
        break;
      }
      if (tried.add(candidate.script()) && stillFails.test(candidate)) {
        return Optional.of(candidate);
      }
    }
    return Optional.empty();
  }

  private static Stream<Case> shorterQueries(Case example) {
    return example.query().choices().simpler().stream()
        .map(choices -> example.regenerated(example.tables(), choices))
        .filter(candidate -> length(candidate) < length(example))
        .sorted(comparingInt(Shrinker::length));
  }

  private static Stream<Case> smallerTables(Case example) {
    return example.tablesUsed().stream()
        .flatMap(
            table ->
                table.simpler().stream()
                    .map(
                        simpler ->
                            ChoiceTree.replaced(
                                example.tables(), example.tables().indexOf(table), simpler)))
        .map(tables -> example.regenerated(tables, example.query().choices()));
  }

  private static int length(Case example) {
    return example.query().sql().length();
  }
}
