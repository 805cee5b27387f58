package dev.skiff.it.programs;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.skiff.it.fuzz.Batch;
import dev.skiff.it.fuzz.Shrinker;
import java.time.Duration;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ProgramFuzzTest {
  @Test
  @Tag("full")
  void quickRunFindsNoDifference() {
    StringJoiner output = new StringJoiner("\n");
    ProgramFuzz fuzz = new ProgramFuzz(output::add);
    assertTrue(fuzz.run(new Batch(60, 1, 0)), output::toString);
    assertTrue(fuzz.localQueries() >= 10, output::toString);
  }

  @Test
  void seedAndNumberDecideTheProgram() {
    assertEquals(Program.generate(7, 123).script(), Program.generate(7, 123).script());
    assertNotEquals(Program.generate(7, 123).script(), Program.generate(8, 123).script());
  }

  @Test
  void shrinkingKeepsOnlyWhatFails() {
    Predicate<Program> fails = program -> program.script().contains("offset");
    Program large =
        IntStream.range(0, 1000)
            .mapToObj(number -> Program.generate(3, number))
            .filter(program -> fails.test(program) && program.steps().size() > 12)
            .findFirst()
            .orElseThrow();
    Program small = Shrinker.shrink(large, fails, Duration.ofMinutes(1));
    assertTrue(fails.test(small) && small.steps().size() == 3, small.script());
  }
}
