package dev.skiff.internal.kernel;

import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.Vector;

/** Reads an input column. */
record ColumnKernel(int index) implements Kernel {
  @Override
  public Vector evaluate(Batch batch) {
    return batch.column(index);
  }
}
