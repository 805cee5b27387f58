package dev.skiff.it.programs;

import dev.skiff.it.fuzz.Choices;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Weighted options, the simplest first. */
final class Menu {
  private final List<Runnable> options = new ArrayList<>();

  Menu add(int weight, Runnable option) {
    options.addAll(Collections.nCopies(weight, option));
    return this;
  }

  void runOne(Choices choices) {
    choices.oneOf(options).run();
  }
}
