package dev.skiff.bench.race;

import java.io.Serializable;

/**
 * One run of one query.
 *
 * @param millis from building the DataFrame to holding its rows
 * @param planningMillis the part of that spent choosing a physical plan, where Skiff routes
 */
public record Lap(
    double millis,
    double planningMillis,
    double serialShare,
    int jobs,
    Answer answer,
    Decision decision)
    implements Serializable {
  Lap with(Decision recorded) {
    return new Lap(millis, planningMillis, serialShare, jobs, answer, recorded);
  }
}
