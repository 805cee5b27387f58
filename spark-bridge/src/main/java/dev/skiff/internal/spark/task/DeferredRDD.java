package dev.skiff.internal.spark.task;

import com.google.common.collect.Iterators;
import dev.skiff.internal.spark.Scala;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.NarrowDependency;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.EmptyRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * One partition whose rows are chosen when the first job needs them, as those of a shuffle are. The
 * thread that submits a job asks every ancestor of its RDD for its partitions, and nothing else
 * does.
 */
public final class DeferredRDD extends RDD<InternalRow> {
  private record Whole() implements Partition {
    @Override
    public int index() {
      return 0;
    }
  }

  private final Source source;

  /**
   * @param newer is given the time at which the rows were chosen. It returns what later jobs read
   *     in their place, if anything.
   */
  public DeferredRDD(
      SparkContext context,
      Supplier<RDD<InternalRow>> rows,
      Function<Instant, Optional<RDD<InternalRow>>> newer) {
    this(context, new Source(context, rows, newer));
  }

  private DeferredRDD(SparkContext context, Source source) {
    super(context, Scala.seq(List.of(source)), Scala.tag(InternalRow.class));
    this.source = source;
  }

  @Override
  public Partition[] getPartitions() {
    return new Partition[] {new Whole()};
  }

  @Override
  public scala.collection.Iterator<InternalRow> compute(Partition partition, TaskContext context) {
    return Scala.scalaIterator(
        Iterators.concat(
            Iterators.transform(
                Iterators.forArray(source.partitions),
                each -> Scala.iterator(source.rdd().iterator(each, context)))));
  }

  /** A dependency on all partitions of the rows, and until they are chosen on a stand-in. */
  private static final class Source extends NarrowDependency<InternalRow> {
    private volatile RDD<InternalRow> parent;
    private volatile Partition[] partitions = {};
    private transient volatile @Nullable Runnable refresh;

    Source(
        SparkContext context,
        Supplier<RDD<InternalRow>> rows,
        Function<Instant, Optional<RDD<InternalRow>>> newer) {
      super(context.emptyRDD(Scala.tag(InternalRow.class)));
      parent =
          new StandIn(
              context,
              () -> {
                Instant chosen = Instant.now();
                use(rows.get());
                refresh = () -> newer.apply(chosen).filter(Lineage::isPlain).ifPresent(this::use);
              });
    }

    private void use(RDD<InternalRow> rows) {
      refresh = null;
      partitions = Lineage.resolve(rows);
      parent = rows;
    }

    @Override
    public RDD<InternalRow> rdd() {
      Optional.ofNullable(refresh).ifPresent(Runnable::run);
      return parent;
    }

    @Override
    public Seq<Object> getParents(int partition) {
      return Scala.seq(IntStream.range(0, partitions.length).boxed().toList());
    }
  }

  private static final class StandIn extends EmptyRDD<InternalRow> {
    private final transient Runnable choose;

    StandIn(SparkContext context, Runnable choose) {
      super(context, Scala.tag(InternalRow.class));
      this.choose = choose;
    }

    @Override
    public Partition[] getPartitions() {
      choose.run();
      return new Partition[0];
    }
  }
}
