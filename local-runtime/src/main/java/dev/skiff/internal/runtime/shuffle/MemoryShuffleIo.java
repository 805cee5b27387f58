package dev.skiff.internal.runtime.shuffle;

import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.shuffle.api.ShuffleExecutorComponents;
import org.apache.spark.shuffle.api.ShuffleMapOutputWriter;
import org.apache.spark.shuffle.sort.io.LocalDiskShuffleDataIO;

/** The plug-in through which Spark's own shuffle writers reach {@link MemoryOutputWriter}. */
public final class MemoryShuffleIo extends LocalDiskShuffleDataIO {
  public MemoryShuffleIo(SparkConf conf) {
    super(conf);
  }

  @Override
  public ShuffleExecutorComponents executor() {
    MapOutputs outputs = ((MemoryShuffleManager) SparkEnv.get().shuffleManager()).outputs();
    return new ShuffleExecutorComponents() {
      @Override
      public void initializeExecutor(String application, String id, Map<String, String> extra) {}

      @Override
      public ShuffleMapOutputWriter createMapOutputWriter(int shuffle, long map, int partitions) {
        return new MemoryOutputWriter(outputs, new MapOutput.Id(shuffle, map), partitions);
      }
    };
  }
}
