package dev.skiff.internal.runtime.shuffle;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.spark.shuffle.api.ShuffleMapOutputWriter;
import org.apache.spark.shuffle.api.ShufflePartitionWriter;
import org.apache.spark.shuffle.api.metadata.MapOutputCommitMessage;
import org.jspecify.annotations.Nullable;

/** Takes a map task's bytes into memory, and moves to Spark's files if they grow. */
final class MemoryOutputWriter implements ShuffleMapOutputWriter {
  private final MapOutputs outputs;
  private final MapOutput.Id id;
  private final long[] lengths;
  private final ByteArrayOutputStream data = new ByteArrayOutputStream();
  private @Nullable ShuffleMapOutputWriter files;

  MemoryOutputWriter(MapOutputs outputs, MapOutput.Id id, int partitions) {
    this.outputs = outputs;
    this.id = id;
    lengths = new long[partitions];
  }

  @Override
  public ShufflePartitionWriter getPartitionWriter(int partition) throws IOException {
    // Spark's own would offer a channel, which must not follow the stream that began its file.
    return new PartitionWriter(
        partition, files == null ? data : files.getPartitionWriter(partition).openStream());
  }

  @Override
  public MapOutputCommitMessage commitAllPartitions(long[] checksums) throws IOException {
    if (files != null) {
      return files.commitAllPartitions(checksums);
    }
    // No reducer asks for an empty block.
    if (data.size() > 0) {
      outputs.put(id, output(checksums));
    }
    return MapOutputCommitMessage.of(lengths);
  }

  @Override
  public void abort(Throwable error) throws IOException {
    if (files != null) {
      files.abort(error);
    }
  }

  private MapOutput output(long[] checksums) {
    int[] offsets = new int[lengths.length + 1];
    for (int i = 0; i < lengths.length; i++) {
      offsets[i + 1] = offsets[i] + (int) lengths[i];
    }
    return new MapOutput(data.toByteArray(), offsets, checksums);
  }

  private final class PartitionWriter extends OutputStream implements ShufflePartitionWriter {
    private final int partition;
    private OutputStream out;

    PartitionWriter(int partition, OutputStream out) {
      this.partition = partition;
      this.out = out;
    }

    @Override
    public OutputStream openStream() {
      return this;
    }

    @Override
    public long getNumBytesWritten() {
      return lengths[partition];
    }

    @Override
    public void write(int value) throws IOException {
      makeRoom(1);
      out.write(value);
      lengths[partition]++;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      makeRoom(length);
      out.write(bytes, offset, length);
      lengths[partition] += length;
    }

    private void makeRoom(int length) throws IOException {
      if (files == null && length > MapOutputs.TASK_BYTES - data.size()) {
        MapOutput start = output(new long[0]);
        files = outputs.startFiles(id, start, partition);
        out = files.getPartitionWriter(partition).openStream();
        out.write(start.data(), start.offsets()[partition], (int) lengths[partition]);
      }
    }

    @Override
    public void close() throws IOException {
      out.close();
    }
  }
}
