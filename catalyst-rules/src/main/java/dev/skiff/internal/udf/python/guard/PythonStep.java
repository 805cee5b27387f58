package dev.skiff.internal.udf.python.guard;

import dev.skiff.internal.spark.Nodes;
import dev.skiff.internal.spark.Sessions;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.task.PythonCall;
import dev.skiff.internal.spark.version.PythonSide;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.catalyst.plans.logical.BatchEvalPython;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MapInPandas;
import org.apache.spark.sql.internal.SQLConf;

/**
 * A logical node that calls Python and gives a row for each of its input's, taken out of its query.
 *
 * @param plan the node over a stand-in for its input
 * @param batchRows how many rows Spark would send at once, so that an error in one fails them all
 * @param batchBytes how large a batch may be before Spark might end it sooner
 * @param wholeBatches whether a row's outcome may depend on the others in its batch
 * @param isPure whether one call serves all rows with the same input
 */
public record PythonStep(
    String names,
    LogicalPlan plan,
    int batchRows,
    long batchBytes,
    boolean wholeBatches,
    boolean isPure)
    implements Serializable {
  private static final String ARROW_BYTES = "spark.sql.execution.arrow.maxBytesPerBatch";

  /** Rows that take so many times less than Arrow's limit are sure to be within it. */
  private static final int MARGIN = 4;

  public static PythonStep of(
      LogicalPlan node,
      List<PythonUDF> udfs,
      List<Attribute> inputs,
      boolean wholeBatches,
      boolean isPure) {
    SQLConf conf = SQLConf.get();
    int rows =
        node instanceof BatchEvalPython
            ? PythonSide.batchRows(conf)
            : conf.arrowMaxRecordsPerBatch();
    LogicalPlan detached = Trees.withChild(node, Nodes.relation(inputs, List.of()));
    return new PythonStep(
        udfs.stream().map(PythonUDF::name).collect(Collectors.joining(", ")),
        detached,
        rows > 0 ? rows : Integer.MAX_VALUE,
        JavaUtils.byteStringAsBytes(conf.getConfString(ARROW_BYTES, "64MB")) / MARGIN,
        wholeBatches,
        isPure);
  }

  /** Whether Spark's operator passes on what its planner knows of the input's partitions. */
  boolean keepsPartitioning() {
    return plan.exists(MapInPandas.class::isInstance);
  }

  /** Lets Spark plan the step, as it would have within the query. */
  PythonCall prepare(SparkSession session) {
    var classic = Sessions.classic(session);
    RDD<InternalRow> input = PythonCall.input(session.sparkContext());
    LogicalPlan fed =
        Trees.rewriteUp(
            plan,
            node -> true,
            node ->
                node instanceof LocalRelation leaf
                    ? Nodes.scan(session, input, leaf.output())
                    : node);
    return new PythonCall(
        classic.withActive(() -> classic.sessionState().planner().plan(fed).next().execute()));
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof PythonStep that
        && wholeBatches == that.wholeBatches
        && plan.sameResult(that.plan);
  }

  @Override
  public int hashCode() {
    return plan.semanticHash();
  }

  @Override
  public String toString() {
    return names;
  }
}
