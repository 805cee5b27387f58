package dev.skiff.internal.route;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.RemovalNotification;
import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.common.primitives.Ints;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Values;
import dev.skiff.internal.spark.state.ApplicationScope;
import dev.skiff.internal.spark.task.DiskRows;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;

/**
 * A result that lives as long as its DataFrame, as Spark's shuffle files do. An application keeps
 * only so many on the heap, and moves the older ones to disk.
 */
final class HeldResult {
  private static final int SHARE_OF_HEAP = 32;

  /** Its keys are the results on the heap, and its values their kilobytes. */
  private record OnHeap(Cache<HeldResult, Integer> sizes) {
    OnHeap() {
      this(
          CacheBuilder.newBuilder()
              .weakKeys()
              .concurrencyLevel(1)
              .maximumWeight(Runtime.getRuntime().maxMemory() / 1024 / SHARE_OF_HEAP)
              .<HeldResult, Integer>weigher((rows, kilobytes) -> kilobytes)
              .removalListener(
                  (RemovalNotification<HeldResult, Integer> removed) ->
                      Optional.ofNullable(removed.getKey()).ifPresent(HeldResult::moveToDisk))
              .build());
    }
  }

  private final SparkContext context;
  private final List<DataType> types;
  private volatile Iterable<InternalRow> rows;

  private HeldResult(SparkContext context, List<DataType> types, Iterable<InternalRow> rows) {
    this.context = context;
    this.types = types;
    this.rows = rows;
  }

  static HeldResult of(
      SparkSession session, LogicalPlan plan, Iterable<InternalRow> result, long bytes) {
    HeldResult held =
        new HeldResult(
            session.sparkContext(),
            Lists.transform(Plans.output(plan), Attribute::dataType),
            result);
    ApplicationScope.of(session)
        .part(OnHeap.class, OnHeap::new)
        .sizes()
        .put(held, Ints.saturatedCast(bytes / 1024));
    return held;
  }

  List<InternalRow> get() {
    return Streams.stream(packed()).map(InternalRow::copy).toList();
  }

  private Iterator<InternalRow> packed() {
    return Iterators.transform(rows.iterator(), Values.packer(types)::apply);
  }

  private void moveToDisk() {
    rows = new DiskRows(context, types.size(), packed());
  }
}
