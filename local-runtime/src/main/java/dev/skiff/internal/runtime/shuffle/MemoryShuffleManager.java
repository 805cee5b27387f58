package dev.skiff.internal.runtime.shuffle;

import com.google.common.base.Suppliers;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.reach.Reach;
import dev.skiff.internal.spark.version.Shuffles;
import java.util.Collections;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.buffer.NioManagedBuffer;
import org.apache.spark.shuffle.BaseShuffleHandle;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import org.apache.spark.shuffle.ShuffleHandle;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.shuffle.ShuffleWriter;
import org.apache.spark.shuffle.sort.BypassMergeSortShuffleHandle;
import org.apache.spark.shuffle.sort.SerializedShuffleHandle;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.apache.spark.sql.execution.UnsafeRowSerializer;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.ShuffleBlockBatchId;
import org.apache.spark.storage.ShuffleBlockId;
import scala.Option;

/**
 * Spark's sort shuffle, whose small map outputs stay in memory. They hold the same bytes and are
 * read by Spark's reader, so sizes and the order of rows are Spark's. It extends Spark's manager
 * because an exchange copies every row for any other.
 */
public final class MemoryShuffleManager extends SortShuffleManager {
  private static final String STORAGE = "spark.shuffle.sort.io.plugin.class";

  private final MapOutputs outputs = new MapOutputs(SparkEnv.get());

  /** Makes Spark's writers, over {@link MemoryShuffleIo}. It waits for the application's id. */
  private final Supplier<SortShuffleManager> inMemory;

  private final Supplier<IndexShuffleBlockResolver> resolver;

  public MemoryShuffleManager(SparkConf conf) {
    super(conf);
    resolver = Suppliers.memoize(() -> new Resolver(conf));
    inMemory =
        Suppliers.memoize(
            () ->
                new SortShuffleManager(conf.clone().set(STORAGE, MemoryShuffleIo.class.getName())));
  }

  /** Returns what to run once the context has started. */
  public static Runnable install(SparkEnv env) {
    SparkConf conf = env.conf();
    boolean usual =
        conf.get("spark.shuffle.manager", "sort").equalsIgnoreCase("sort")
            && !conf.contains(STORAGE)
            // Each of these counts on files.
            && Stream.of(
                    "spark.shuffle.service.enabled",
                    "spark.shuffle.push.enabled",
                    "spark.shuffle.useOldFetchProtocol",
                    "spark.storage.decommission.enabled")
                .noneMatch(key -> conf.getBoolean(key, false));
    return usual && Reach.SHUFFLE_MANAGER.isOpen(conf)
        ? Shuffles.replaceManager(env, MemoryShuffleManager.class, MemoryShuffleManager::new)
        : () -> {};
  }

  MapOutputs outputs() {
    return outputs;
  }

  @Override
  public IndexShuffleBlockResolver shuffleBlockResolver() {
    return resolver.get();
  }

  @Override
  public <K, V> ShuffleWriter<K, V> getWriter(
      ShuffleHandle handle, long mapId, TaskContext task, ShuffleWriteMetricsReporter metrics) {
    boolean serialized = handle instanceof SerializedShuffleHandle;
    if ((serialized || handle instanceof BypassMergeSortShuffleHandle)
        && handle instanceof BaseShuffleHandle<?, ?, ?> base
        && base.dependency().serializer().getClass() == UnsafeRowSerializer.class) {
      // Spark deletes the files of the tasks that it has made a writer for.
      ShuffleWriter<K, V> usual = super.getWriter(handle, mapId, task, metrics);
      return new RowShuffleWriter<>(base.dependency(), mapId, metrics, outputs, usual);
    }
    return serialized
        ? super.getWriter(handle, mapId, task, metrics)
        : inMemory.get().getWriter(handle, mapId, task, metrics);
  }

  /** Spark's reader costs as much to set up for no block as for a few. */
  @Override
  public <K, C> ShuffleReader<K, C> getReader(
      ShuffleHandle handle,
      int fromMap,
      int toMap,
      int fromPartition,
      int toPartition,
      TaskContext task,
      ShuffleReadMetricsReporter metrics) {
    boolean empty =
        toPartition == fromPartition + 1
            && !SparkEnv.get()
                .mapOutputTracker()
                .getMapSizesByExecutorId(
                    handle.shuffleId(), fromMap, toMap, fromPartition, toPartition)
                .hasNext();
    return empty
        ? () -> Scala.scalaIterator(Collections.emptyIterator())
        : super.getReader(handle, fromMap, toMap, fromPartition, toPartition, task, metrics);
  }

  @Override
  public boolean unregisterShuffle(int shuffle) {
    outputs.remove(shuffle);
    inMemory.get().unregisterShuffle(shuffle);
    return super.unregisterShuffle(shuffle);
  }

  @Override
  public void stop() {
    // Spark's own method only stops the resolver, which holds nothing.
    outputs.clear();
  }

  private final class Resolver extends Shuffles.Resolver {
    Resolver(SparkConf conf) {
      super(conf);
    }

    @Override
    public ManagedBuffer getBlockData(BlockId block, Option<String[]> folders) {
      ShuffleBlockBatchId range =
          block instanceof ShuffleBlockId one
              ? new ShuffleBlockBatchId(
                  one.shuffleId(), one.mapId(), one.reduceId(), one.reduceId() + 1)
              : block instanceof ShuffleBlockBatchId several ? several : null;
      if (range != null) {
        MapOutput output = outputs.get(new MapOutput.Id(range.shuffleId(), range.mapId()));
        if (output != null) {
          return new NioManagedBuffer(output.slice(range.startReduceId(), range.endReduceId()));
        }
      }
      return super.getBlockData(block, folders);
    }
  }
}
