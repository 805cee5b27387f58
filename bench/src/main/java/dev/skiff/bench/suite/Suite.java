package dev.skiff.bench.suite;

/** A benchmark that prints its own results. */
interface Suite {
  /** Returns whether all answers agreed. */
  boolean run();
}
