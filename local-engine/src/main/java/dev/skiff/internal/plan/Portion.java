package dev.skiff.internal.plan;

import dev.skiff.internal.operator.LimitOperator;
import dev.skiff.internal.operator.TailOperator;
import dev.skiff.internal.run.Operator;

/** The part of a result that an action wants: all of it, or so many rows from one end. */
public record Portion(int count, boolean fromEnd) {
  public static final Portion ALL = new Portion(Integer.MAX_VALUE, false);

  Operator of(Operator whole) {
    int rows = Math.max(0, count);
    return equals(ALL)
        ? whole
        : fromEnd ? new TailOperator(whole, rows) : new LimitOperator(whole, 0, rows, true);
  }
}
