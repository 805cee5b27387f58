package dev.skiff.internal.runtime.shuffle;

import java.nio.ByteBuffer;

/**
 * What Spark's data and index files would hold for one map task.
 *
 * @param offsets where each partition starts, and where the last one ends
 * @param checksums those of the partitions, which only the files need
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record MapOutput(byte[] data, int[] offsets, long[] checksums) {
  private static final int OVERHEAD = 200;

  record Id(int shuffle, long map) {}

  int partitions() {
    return offsets.length - 1;
  }

  ByteBuffer slice(int fromPartition, int toPartition) {
    int start = offsets[fromPartition];
    return ByteBuffer.wrap(data, start, offsets[toPartition] - start).slice();
  }

  long bytes() {
    return OVERHEAD + data.length + 4L * offsets.length + 8L * checksums.length;
  }
}
