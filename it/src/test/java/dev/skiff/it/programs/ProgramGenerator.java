package dev.skiff.it.programs;

import dev.skiff.it.fuzz.Choices;
import java.util.List;

/** Lays out a program: settings, a source, some steps, and actions on the last DataFrame. */
final class ProgramGenerator {
  private static final int SLOTS = 9;

  private final Choices choices;
  private final Draft draft;
  private boolean local = true;

  private ProgramGenerator(Choices choices) {
    this.choices = choices;
    this.draft = new Draft(choices);
  }

  static Program program(Choices choices) {
    return new ProgramGenerator(choices).program();
  }

  private Program program() {
    part("settings", this::settings);
    Sources sources = new Sources(choices, draft);
    Transformations transformations = new Transformations(choices, draft);
    Actions actions = new Actions(choices, draft);
    Writes writes = new Writes(choices, draft);
    Menu steps =
        new Menu()
            .add(56, transformations::add)
            .add(14, transformations::store)
            .add(5, sources::add)
            .add(3, sources::change)
            .add(6, () -> changeAfterAnAction(sources, actions))
            .add(5, actions::add)
            .add(4, actions::open)
            .add(2, draft::resume)
            .add(4, writes::writeAndReadBack)
            .add(4, this::switchRoute);
    part("source", sources::add);
    for (int slot = 0; slot < SLOTS; slot++) {
      // A slot without choices stays empty, so the shrinker can drop any step.
      part(
          "step",
          () -> {
            if (choices.percent(65)) {
              steps.runOne(choices);
            }
          });
    }
    part(
        "end",
        () -> {
          if (choices.percent(15)) {
            switchRoute();
          }
          new Menu().add(4, actions::add).add(1, writes::write).runOne(choices);
        });
    return draft.finish();
  }

  private void part(String kind, Runnable part) {
    choices.nested(
        kind,
        () -> {
          part.run();
          return kind;
        });
  }

  /** Spark's defaults are the simplest, and the rarest since they cost the most. */
  private void settings() {
    if (choices.below(200) > 0) {
      draft.set("spark.sql.shuffle.partitions", choices.oneOf(List.of(2, 2, 3, 3, 1, 5)));
    }
    if (choices.percent(40)) {
      draft.set(Run.ADAPTIVE, false);
    }
    if (choices.percent(25)) {
      draft.set("spark.sql.autoBroadcastJoinThreshold", -1);
    }
    if (choices.percent(88)) {
      draft.set("spark.sql.codegen.wholeStage", false);
    }
  }

  /** Shows what an action computes early, and what it keeps for the next one. */
  private void changeAfterAnAction(Sources sources, Actions actions) {
    if (sources.canChange()) {
      new Menu().add(1, actions::add).add(1, actions::open).runOne(choices);
      sources.change();
    }
  }

  /** Spark's operators rely on what a cache or a checkpoint claims, so false claims show. */
  private void switchRoute() {
    local = !local;
    draft.set("spark.skiff.local.enabled", local);
    draft.startEra();
  }
}
