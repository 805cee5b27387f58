package dev.skiff.internal.runtime.shuffle;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.memory.MemoryManager;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.shuffle.api.ShuffleExecutorComponents;
import org.apache.spark.shuffle.api.ShuffleMapOutputWriter;
import org.apache.spark.shuffle.sort.io.LocalDiskShuffleExecutorComponents;
import org.apache.spark.storage.ShuffleDataBlockId;
import org.jspecify.annotations.Nullable;

/**
 * The map outputs that are in memory. They count as Spark's storage memory, and take only a small
 * share of it, and only while it is mostly free. The oldest go to Spark's files to make room.
 */
final class MapOutputs {
  /** The most that one map task may keep in memory. */
  static final int TASK_BYTES = 1 << 20;

  private static final long TOTAL_BYTES = 64 << 20;
  private static final int SHARE_OF_STORAGE = 64;

  private final SparkEnv env;
  private final Supplier<ShuffleExecutorComponents> files = Suppliers.memoize(this::openFiles);
  private final Map<MapOutput.Id, MapOutput> outputs = new LinkedHashMap<>();
  private long held;

  MapOutputs(SparkEnv env) {
    this.env = env;
  }

  /** Spark 4 parses Hadoop's settings anew for this, and most contexts never need it. */
  private ShuffleExecutorComponents openFiles() {
    ShuffleExecutorComponents opened = new LocalDiskShuffleExecutorComponents(env.conf());
    opened.initializeExecutor(/* appId= */ "", env.executorId(), Map.of());
    return opened;
  }

  /** Returns nothing if the output is in files. */
  synchronized @Nullable MapOutput get(MapOutput.Id id) {
    return outputs.get(id);
  }

  void put(MapOutput.Id id, MapOutput output) throws IOException {
    if (!keep(id, output)) {
      write(id, output);
    }
  }

  private synchronized boolean keep(MapOutput.Id id, MapOutput output) throws IOException {
    MemoryManager memory = env.memoryManager();
    long storage = memory.maxOnHeapStorageMemory();
    // Taking more than is free would drop blocks of the user's.
    boolean roomy = memory.onHeapStorageMemoryUsed() < storage / 2;
    long limit = roomy ? Math.min(TOTAL_BYTES, storage / SHARE_OF_STORAGE) : 0;
    while (held > 0 && held + output.bytes() > limit) {
      Map.Entry<MapOutput.Id, MapOutput> oldest = outputs.entrySet().iterator().next();
      write(oldest.getKey(), oldest.getValue());
      release(oldest.getKey());
    }
    if (output.bytes() > limit
        || !memory.acquireStorageMemory(
            new ShuffleDataBlockId(id.shuffle(), id.map(), 0),
            output.bytes(),
            MemoryMode.ON_HEAP)) {
      return false;
    }
    held += output.bytes();
    outputs.put(id, output);
    return true;
  }

  synchronized void remove(int shuffle) {
    outputs.keySet().stream().filter(id -> id.shuffle() == shuffle).toList().forEach(this::release);
  }

  synchronized void clear() {
    List.copyOf(outputs.keySet()).forEach(this::release);
  }

  private void release(MapOutput.Id id) {
    long bytes = requireNonNull(outputs.remove(id)).bytes();
    held -= bytes;
    env.memoryManager().releaseStorageMemory(bytes, MemoryMode.ON_HEAP);
  }

  private void write(MapOutput.Id id, MapOutput output) throws IOException {
    ShuffleMapOutputWriter writer = startFiles(id, output, output.partitions());
    try {
      writer.commitAllPartitions(output.checksums());
    } catch (IOException | RuntimeException e) {
      writer.abort(e);
      throw e;
    }
  }

  /** Returns Spark's writer, once it has been given so many of the first partitions. */
  ShuffleMapOutputWriter startFiles(MapOutput.Id id, MapOutput output, int partitions)
      throws IOException {
    ShuffleMapOutputWriter writer =
        files.get().createMapOutputWriter(id.shuffle(), id.map(), output.partitions());
    int[] offsets = output.offsets();
    try {
      for (int i = 0; i < partitions; i++) {
        try (OutputStream out = writer.getPartitionWriter(i).openStream()) {
          out.write(output.data(), offsets[i], offsets[i + 1] - offsets[i]);
        }
      }
      return writer;
    } catch (IOException | RuntimeException e) {
      writer.abort(e);
      throw e;
    }
  }
}
