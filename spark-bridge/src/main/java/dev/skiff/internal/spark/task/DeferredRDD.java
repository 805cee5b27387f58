package dev.skiff.internal.spark.task;

import com.google.common.collect.Iterators;
import dev.skiff.internal.spark.Scala;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.Dependency;
import org.apache.spark.NarrowDependency;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * One partition whose rows are chosen when the first job needs them, as those of a shuffle are. The
 * thread that submits a job asks for its RDDs' dependencies, and nothing does before.
 */
public final class DeferredRDD extends RDD<InternalRow> {
  private record Whole() implements Partition {
    @Override
    public int index() {
      return 0;
    }
  }

  private final transient Supplier<RDD<InternalRow>> source;
  private @Nullable RDD<InternalRow> parent;
  private Partition[] parentPartitions = {};

  public DeferredRDD(SparkContext context, Supplier<RDD<InternalRow>> source) {
    super(context, Scala.seq(List.of()), Scala.tag(InternalRow.class));
    this.source = source;
  }

  @Override
  public Partition[] getPartitions() {
    return new Partition[] {new Whole()};
  }

  @Override
  public boolean isBarrier() {
    return false;
  }

  @Override
  public Seq<Dependency<?>> getDependencies() {
    RDD<InternalRow> rows = source.get();
    parent = rows;
    parentPartitions = rows.partitions();
    return Scala.seq(List.of(new OnAll(rows)));
  }

  @Override
  public scala.collection.Iterator<InternalRow> compute(Partition partition, TaskContext context) {
    return Scala.scalaIterator(
        Iterators.concat(
            Iterators.transform(
                Iterators.forArray(parentPartitions),
                each -> Scala.iterator(Objects.requireNonNull(parent).iterator(each, context)))));
  }

  private static final class OnAll extends NarrowDependency<InternalRow> {
    OnAll(RDD<InternalRow> parent) {
      super(parent);
    }

    @Override
    public Seq<Object> getParents(int partition) {
      return Scala.seq(IntStream.range(0, rdd().getNumPartitions()).boxed().toList());
    }
  }
}
