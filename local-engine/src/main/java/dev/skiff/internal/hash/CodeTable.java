package dev.skiff.internal.hash;

import dev.skiff.internal.column.LongVector;

/** Numbers distinct tuples of longs and nulls in order of first appearance. */
interface CodeTable {
  /** Without {@code add}, changes nothing and gives -1 for an unknown tuple. */
  int[] numbers(LongVector[] columns, int rows, boolean add);

  int size();

  long bytes();
}
