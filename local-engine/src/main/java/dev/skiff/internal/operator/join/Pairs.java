package dev.skiff.internal.operator.join;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.Selection;

/** Pairs of a probe row and a build row, by ascending probe row. */
record Pairs(Selection probe, Selection build) {
  int size() {
    return probe.size;
  }

  Pairs pick(Selection positions) {
    return positions.size == size()
        ? this
        : new Pairs(probe.then(positions), build.then(positions));
  }

  /** Returns the probe side's columns and then the build side's. */
  Batch join(Batch probeRows, Batch buildRows) {
    return probeRows.select(probe).beside(buildRows.select(build));
  }
}
