package dev.skiff.it.fuzz;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.skiff.bench.race.Sessions;
import java.time.Duration;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class FuzzTest {
  @Test
  @Tag("full")
  void quickRunFindsNoDifference() {
    try (Sessions sessions = Sessions.start(SetUp.LOW_OVERHEAD)) {
      StringJoiner output = new StringJoiner("\n");
      Tally tally = new Fuzz(sessions, 1, output::add).run(0, 100);
      assertEquals(0, tally.failures(), output.toString());
      assertTrue(tally.shareWithoutJob() >= 0.9, tally.toString());
    }
  }

  @Test
  void seedAndNumberDecideTheCase() {
    assertEquals(Fuzz.generate(7, 123).script(), Fuzz.generate(7, 123).script());
    assertNotEquals(Fuzz.generate(7, 123).script(), Fuzz.generate(8, 123).script());
  }

  @Test
  void recordedChoicesGiveTheSameQuery() {
    for (int number = 0; number < 300; number++) {
      Case example = Fuzz.generate(2, number);
      Case replayed = example.regenerated(example.tables(), example.query().choices());
      assertEquals(example.query().sql(), replayed.query().sql());
    }
  }

  @Test
  void shrinkingKeepsOnlyWhatFails() {
    Predicate<Case> fails = example -> example.query().sql().contains("FULL JOIN");
    Case large =
        IntStream.range(0, 1000)
            .mapToObj(number -> Fuzz.generate(3, number))
            .filter(example -> fails.test(example) && example.query().sql().length() > 1000)
            .findFirst()
            .orElseThrow();
    Case small = Shrinker.shrink(large, fails, Duration.ofMinutes(1));
    assertTrue(fails.test(small) && small.query().sql().length() < 300, small.script());
    small.tablesUsed().forEach(table -> assertEquals(0, table.rows().count()));
  }
}
