package dev.skiff.internal.route;

import dev.skiff.internal.spark.hook.Reader;
import dev.skiff.internal.spark.version.Phases;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;

/**
 * A query's one operator, with its own way to return rows. A DataFrame keeps its plan for every
 * action, so whoever asks this one for an RDD, an iterator or its partitioning gets those of
 * Spark's.
 */
abstract class WholeQueryExec extends SkiffLeaf {
  WholeQueryExec(Seq<Attribute> output) {
    super(output);
  }

  /** Returns the same plan each time, so that what it claims is true of its rows. */
  abstract SparkPlan sparksPlan();

  /**
   * Returns an RDD with any partitions, for a reader that cannot tell, if there is a quicker one.
   */
  abstract Optional<RDD<InternalRow>> quickRdd(Reader reader);

  RDD<InternalRow> sparksRdd() {
    return sparksPlan().execute();
  }

  @Override
  public final RDD<InternalRow> doExecute() {
    Optional<RDD<InternalRow>> quick = quickRdd(Reader.ofOperator(conf()));
    if (quick.isPresent()) {
      Phases.forgetRdd(this);
    }
    return quick.orElseGet(this::sparksRdd);
  }

  @Override
  public final Partitioning outputPartitioning() {
    return sparksPlan().outputPartitioning();
  }

  @Override
  public final Seq<SortOrder> outputOrdering() {
    return sparksPlan().outputOrdering();
  }
}
