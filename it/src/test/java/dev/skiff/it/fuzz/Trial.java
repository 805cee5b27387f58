package dev.skiff.it.fuzz;

import dev.skiff.bench.race.Decision;

/** What stock Spark and Skiff made of one case under one set-up. */
record Trial(Outcome stock, Outcome skiff, Decision decision) {
  enum Verdict {
    SAME,
    /** Another stock set-up gives what Skiff gave, or the default settings show no difference. */
    ALLOWED_DIFFERENCE,
    /** The answer is right, but the engine gave up on a query that Spark could answer. */
    NEEDLESS_FALLBACK,
    DIFFERENCE,
    FAULT
  }

  /** The verdict before other set-ups have been tried. */
  Verdict verdict() {
    if (decision.reason().startsWith("fault")) {
      return Verdict.FAULT;
    }
    if (!stock.equals(skiff)) {
      return Verdict.DIFFERENCE;
    }
    boolean fellBack = decision.route().equals("fallback") && stock instanceof Outcome.Rows;
    return fellBack ? Verdict.NEEDLESS_FALLBACK : Verdict.SAME;
  }

  /** Whether a smaller case still shows the same kind of problem. */
  boolean resembles(Trial other) {
    return verdict() == other.verdict()
        && stock.kind().equals(other.stock.kind())
        && skiff.kind().equals(other.skiff.kind());
  }

  String describe() {
    return "stock: %s\nSkiff: %s\nroute: %s %s"
        .formatted(
            stock.describeAgainst(skiff),
            skiff.describeAgainst(stock),
            decision.route(),
            decision.reason());
  }
}
