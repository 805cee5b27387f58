package dev.skiff.it.programs;

import dev.skiff.it.fuzz.Choices;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.commons.lang3.function.FailableConsumer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A program while it is generated. */
final class Draft {
  private final Choices choices;
  private final List<Step> steps = new ArrayList<>();
  private final List<Frame> frames = new ArrayList<>();
  private final List<Step> postponed = new ArrayList<>();
  private int era;

  Draft(Choices choices) {
    this.choices = choices;
  }

  /** A name that ends in the number of the next line. */
  String newName(String prefix) {
    return prefix + (steps.size() + 1);
  }

  void add(String text, Known known, FailableConsumer<Run, Exception> body) {
    steps.add(new Step(text, known, body));
  }

  void set(String key, Object value) {
    add(
        "spark.conf.set(\"%s\", \"%s\")".formatted(key, value),
        Known.ALL,
        run -> run.set(key, value));
  }

  Frame define(String text, Known known, Function<Run, Dataset<Row>> body) {
    Frame frame = new Frame(newName("f"), known, era);
    add("val %s = %s".formatted(frame, text), known, run -> run.put(frame.name(), body.apply(run)));
    frames.add(frame);
    return frame;
  }

  /** Adds a step after some others, or at the end. */
  void postpone(String text, Known known, FailableConsumer<Run, Exception> body) {
    postponed.add(new Step(text, known, body));
  }

  void resume() {
    steps.addAll(postponed);
    postponed.clear();
  }

  /** Notes that the DataFrames so far may give other rows from now on. */
  void startEra() {
    era++;
  }

  boolean isOfThisEra(Frame frame) {
    return frame.era() == era;
  }

  /** Mostly the latest, which makes chains. */
  Frame recentFrame() {
    return choices.percent(15) ? anyFrame() : frames.get(frames.size() - 1);
  }

  Frame anyFrame() {
    return frames.get(frames.size() - 1 - choices.below(frames.size()));
  }

  Program finish() {
    resume();
    return new Program(List.copyOf(steps), choices.recorded());
  }
}
