package dev.skiff.internal.rewrite.topn;

/** The window function whose value is limited, which decides what happens to ties. */
public enum Ranking {
  ROW_NUMBER,
  RANK,
  DENSE_RANK
}
