package dev.skiff.internal.spark.task;

import com.google.common.collect.Iterators;
import dev.skiff.internal.spark.Scala;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.NarrowDependency;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.EmptyRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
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

  public DeferredRDD(SparkContext context, Supplier<RDD<InternalRow>> rows) {
    this(context, new Source(context, rows));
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

    Source(SparkContext context, Supplier<RDD<InternalRow>> rows) {
      super(context.emptyRDD(Scala.tag(InternalRow.class)));
      parent =
          new StandIn(
              context,
              () -> {
                RDD<InternalRow> chosen = rows.get();
                partitions = chosen.partitions();
                parent = chosen;
              });
    }

    @Override
    public RDD<InternalRow> rdd() {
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
