package dev.skiff.internal.rewrite.pairs;

import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.node.JavaPlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.analysis.MultiInstanceRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * Has a row for each of its child's rows and each pair of columns: the order column, both names,
 * and the result.
 */
public final class RollingPairs extends JavaPlan implements MultiInstanceRelation {
  /** An output row takes about this many times the bytes of an input value. */
  private static final int BYTES_PER_INPUT_BYTE = 8;

  private final Seq<Attribute> output;
  private final Seq<Attribute> inputs;
  private final PairQuery query;
  private final LogicalPlan child;

  /** {@code inputs} are the order column and then the paired columns. */
  public RollingPairs(
      Seq<Attribute> output, Seq<Attribute> inputs, PairQuery query, LogicalPlan child) {
    super(child);
    this.output = output;
    this.inputs = inputs;
    this.query = query;
    this.child = child;
  }

  public List<Attribute> inputs() {
    return Scala.list(inputs);
  }

  public PairQuery query() {
    return query;
  }

  public LogicalPlan child() {
    return child;
  }

  /** Returns a node that may leave out the rows that fail these conjuncts. */
  public RollingPairs filtered(List<Expression> conjuncts) {
    Map<ExprId, Expression> bound = new HashMap<>();
    for (Attribute column : Scala.list(output)) {
      bound.put(
          column.exprId(), new BoundReference(bound.size(), column.dataType(), column.nullable()));
    }
    List<Expression> filters =
        conjuncts.stream().map(conjunct -> Trees.substitute(conjunct, bound)).toList();
    return new RollingPairs(
        output, inputs, new PairQuery(query.rolling(), query.names(), filters), child);
  }

  /** Spark would take the child's size, and so broadcast a result that is far larger. */
  @Override
  public Statistics stats() {
    return Plans.sizeTimes(child, (long) BYTES_PER_INPUT_BYTE * query.names().size() / 2);
  }

  @Override
  public LogicalPlan newInstance() {
    return new RollingPairs(
        Scala.seq(Scala.list(output).stream().map(Attribute::newInstance).toList()),
        inputs,
        query,
        child);
  }

  @Override
  public Seq<Attribute> output() {
    return output;
  }

  @Override
  public AttributeSet producedAttributes() {
    return outputSet();
  }

  @Override
  public scala.collection.Iterator<Object> stringArgs() {
    return Scala.<Object>seq(List.of(output, query.toString())).iterator();
  }

  @Override
  public LogicalPlan withNewChildrenInternal(IndexedSeq<LogicalPlan> children) {
    return new RollingPairs(output, inputs, query, children.head());
  }

  @Override
  public List<Object> arguments() {
    return List.of(output, inputs, query, child);
  }
}
