package dev.skiff.internal.spark.task;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import dev.skiff.internal.spark.Scala;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.OptionalLong;
import org.apache.spark.Dependency;
import org.apache.spark.NarrowDependency;
import org.apache.spark.Partition;
import org.apache.spark.rdd.EmptyRDD;
import org.apache.spark.rdd.ParallelCollectionPartition;
import org.apache.spark.rdd.ParallelCollectionRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.util.SizeEstimator;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** Decides whether an RDD can be iterated in the driver, and how much it reads. */
public final class Lineage {
  private static final int SAMPLED_ELEMENTS = 8;

  /** An RDD that only decodes rows that the driver holds, and so runs none of the user's code. */
  public interface LiteralRows {
    /** Returns null if they are many, or cannot be decoded. */
    @Nullable List<InternalRow> rowsIfFew();
  }

  private Lineage() {}

  /**
   * Returns the size of the collections that an RDD starts from, or nothing if it needs Spark's
   * scheduler: it has a shuffle, a barrier, a checkpoint or storage, or some other source.
   */
  public static OptionalLong inputBytes(RDD<?> rdd) {
    long bytes = 0;
    Deque<RDD<?>> pending = new ArrayDeque<>(List.of(rdd));
    while (!pending.isEmpty()) {
      RDD<?> next = pending.pop();
      if (next.isBarrier()
          || next.checkpointData().isDefined()
          || next.getStorageLevel().isValid()
          || next.getResourceProfile() != null
          || next.getClass().getName().contains(".streaming.")) {
        return OptionalLong.empty();
      }
      List<Dependency<?>> dependencies = Scala.list(next.dependencies());
      if (next instanceof ParallelCollectionRDD<?>) {
        bytes += collectionBytes(next);
      } else if (dependencies.isEmpty() && !(next instanceof EmptyRDD<?>)) {
        return OptionalLong.empty();
      }
      for (Dependency<?> dependency : dependencies) {
        if (!(dependency instanceof NarrowDependency<?>)) {
          return OptionalLong.empty();
        }
        pending.push(dependency.rdd());
      }
    }
    return OptionalLong.of(bytes);
  }

  private static long collectionBytes(RDD<?> rdd) {
    long bytes = 0;
    for (Partition partition : rdd.partitions()) {
      Seq<?> values = ((ParallelCollectionPartition<?>) partition).values();
      List<?> sample =
          Lists.newArrayList(Iterators.limit(Scala.iterator(values), SAMPLED_ELEMENTS));
      if (!sample.isEmpty()) {
        bytes += SizeEstimator.estimate(sample.toArray()) / sample.size() * values.size();
      }
    }
    return bytes;
  }
}
