package dev.skiff.it.race;

import java.util.List;

/** How stock Spark and Skiff did on one query. */
public record Race(String name, Laps stock, Laps skiff) {
  /** Alternates between the sessions, and between which of them goes first. */
  public static Race interleaved(Sessions sessions, Query query, int warmUps, int timedRuns) {
    Runner stock = Runner.stock(sessions);
    Runner skiff = Runner.skiff(sessions);
    for (int run = 0; run < warmUps + timedRuns; run++) {
      for (Runner runner : run % 2 == 0 ? List.of(stock, skiff) : List.of(skiff, stock)) {
        runner.run(query, run);
      }
    }
    return new Race(query.name(), new Laps(stock.laps(), warmUps), new Laps(skiff.laps(), warmUps));
  }

  public double speedUp() {
    return stock.millis() / skiff.millis();
  }

  public boolean answersAgree() {
    return stock.agreeWith(skiff, Answer::matches);
  }
}
