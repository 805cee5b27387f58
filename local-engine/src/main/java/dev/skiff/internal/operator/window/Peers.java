package dev.skiff.internal.operator.window;

/**
 * For each row of a sorted input, where its window partition and its run of ties start and end.
 * Ends are exclusive.
 */
record Peers(int size, int[] partitionStart, int[] partitionEnd, int[] tieStart, int[] tieEnd) {
  static Peers of(boolean[] partitionStarts, boolean[] tieStarts) {
    return new Peers(
        tieStarts.length,
        starts(partitionStarts),
        ends(partitionStarts),
        starts(tieStarts),
        ends(tieStarts));
  }

  private static int[] starts(boolean[] boundaries) {
    int[] starts = new int[boundaries.length];
    for (int i = 1; i < starts.length; i++) {
      starts[i] = boundaries[i] ? i : starts[i - 1];
    }
    return starts;
  }

  private static int[] ends(boolean[] boundaries) {
    int[] ends = new int[boundaries.length];
    for (int i = ends.length - 1; i >= 0; i--) {
      ends[i] = i + 1 == ends.length || boundaries[i + 1] ? i + 1 : ends[i + 1];
    }
    return ends;
  }

  int position(int row) {
    return row - partitionStart[row];
  }

  int partitionSize(int row) {
    return partitionEnd[row] - partitionStart[row];
  }
}
