package dev.skiff.it.programs;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.joining;

import dev.skiff.it.fuzz.ChoiceTree;
import dev.skiff.it.fuzz.Choices;
import dev.skiff.it.fuzz.Shrinker;
import java.util.List;
import java.util.stream.IntStream;

/** Some steps, and the choices that generate them. */
record Program(List<Step> steps, ChoiceTree choices) implements Shrinker.Shrinkable<Program> {
  static Program generate(int seed, int number) {
    return ProgramGenerator.program(Choices.random(seed, 'P', number));
  }

  @Override
  public String script() {
    return IntStream.range(0, steps.size())
        .mapToObj(line -> "%2d  %s".formatted(line + 1, steps.get(line).text()))
        .collect(joining("\n"));
  }

  @Override
  public List<Program> smaller() {
    int length = length();
    return choices.simpler().stream()
        .map(tree -> ProgramGenerator.program(Choices.replay(tree)))
        .filter(candidate -> candidate.length() < length)
        .sorted(comparingInt(Program::length))
        .toList();
  }

  private int length() {
    return steps.stream().mapToInt(step -> step.text().length()).sum();
  }
}
