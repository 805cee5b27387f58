package dev.skiff.internal.run;

import dev.skiff.internal.column.Batch;

/**
 * How much of an operator's output is read.
 *
 * @param rows how many rows a LIMIT above wants, or {@code Long.MAX_VALUE}
 * @param bounded whether no more than those are read, as no filter lies between
 */
public record Demand(long rows, boolean bounded) {
  public static final Demand ALL = new Demand(Long.MAX_VALUE, false);

  public boolean stopsEarly() {
    return rows != Long.MAX_VALUE;
  }

  /** Returns the demand on the input of a step that may drop rows. */
  public Demand filtered() {
    return new Demand(rows, false);
  }

  /** Returns a good size for the first batch. */
  public int firstRows() {
    return (int) Math.min(rows, Batch.ROWS);
  }
}
