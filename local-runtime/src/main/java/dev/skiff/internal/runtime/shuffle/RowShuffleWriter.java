package dev.skiff.internal.runtime.shuffle;

import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.version.Shim;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import org.apache.spark.Partitioner;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.shuffle.ShufflePartitionPairsWriter;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.shuffle.ShuffleWriter;
import org.apache.spark.shuffle.api.ShuffleMapOutputWriter;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.storage.ShuffleBlockId;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Product2;
import scala.Tuple2;
import scala.collection.Iterator;

/**
 * Writes a map task's few rows in the bytes that Spark would write, without a file for each
 * partition. If there turn out to be many, Spark's writer gets all of them.
 */
final class RowShuffleWriter<K, V> extends ShuffleWriter<K, V> {
  private static final int ROW_OVERHEAD = 96;

  private final ShuffleDependency<?, ?, ?> shuffle;
  private final long mapId;
  private final ShuffleWriteMetricsReporter metrics;
  private final MapOutputs outputs;
  private final ShuffleWriter<K, V> usual;
  private boolean isLarge;
  private @Nullable MapStatus status;
  private long[] lengths = {};

  RowShuffleWriter(
      ShuffleDependency<?, ?, ?> shuffle,
      long mapId,
      ShuffleWriteMetricsReporter metrics,
      MapOutputs outputs,
      ShuffleWriter<K, V> usual) {
    this.shuffle = shuffle;
    this.mapId = mapId;
    this.metrics = metrics;
    this.outputs = outputs;
    this.usual = usual;
  }

  @Override
  @SuppressWarnings("unchecked") // The serializer of rows takes nothing else.
  public void write(Iterator<Product2<K, V>> records) throws IOException {
    List<Product2<K, V>> held = new ArrayList<>();
    for (long bytes = 0; records.hasNext(); ) {
      Product2<K, V> record = records.next();
      UnsafeRow row = (UnsafeRow) record._2();
      bytes += ROW_OVERHEAD + (long) row.getSizeInBytes();
      if (bytes > MapOutputs.TASK_BYTES) {
        Queue<Product2<K, V>> first = new ArrayDeque<>(held);
        first.add(record);
        held.clear();
        isLarge = true;
        usual.write(Scala.concat(first, records));
        return;
      }
      held.add(new Tuple2<>(record._1(), (V) row.copy()));
    }
    writeInMemory(held);
  }

  private void writeInMemory(List<Product2<K, V>> records) throws IOException {
    SparkEnv env = SparkEnv.get();
    Partitioner partitioner = shuffle.partitioner();
    SerializerInstance serializer = shuffle.serializer().newInstance();
    records.sort(Comparator.comparingInt(record -> partitioner.getPartition(record._1())));
    ShuffleMapOutputWriter output =
        new MemoryOutputWriter(
            outputs, new MapOutput.Id(shuffle.shuffleId(), mapId), partitioner.numPartitions());
    for (int i = 0; i < records.size(); ) {
      int partition = partitioner.getPartition(records.get(i)._1());
      try (ShufflePartitionPairsWriter writer =
          new ShufflePartitionPairsWriter(
              output.getPartitionWriter(partition),
              env.serializerManager(),
              serializer,
              new ShuffleBlockId(shuffle.shuffleId(), mapId, partition),
              metrics,
              null)) {
        do {
          writer.write(records.get(i)._1(), records.get(i)._2());
        } while (++i < records.size()
            && partitioner.getPartition(records.get(i)._1()) == partition);
      }
    }
    // Checksums serve only to explain a corrupt fetch from another executor.
    lengths = output.commitAllPartitions(new long[0]).getPartitionLengths();
    status =
        Shim.RUNNING.mapStatus(
            shuffle, records, env.blockManager().shuffleServerId(), lengths, mapId);
  }

  @Override
  public Option<MapStatus> stop(boolean success) {
    // Even if it was given no row, it may hold memory.
    Option<MapStatus> ofFiles = usual.stop(success && isLarge);
    return isLarge ? ofFiles : Scala.option(success ? status : null);
  }

  @Override
  public long[] getPartitionLengths() {
    return isLarge ? usual.getPartitionLengths() : lengths;
  }
}
