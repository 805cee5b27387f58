package dev.skiff.internal.spark;

import com.google.common.collect.AbstractIterator;
import dev.skiff.internal.topk.GroupSelector;
import dev.skiff.internal.topk.Ranking;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.AttributeSet$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.Tuple2;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** Runs a {@link GroupTopK}, inside the generated code of its stage if there is any. */
public final class GroupTopKExec extends SparkPlan implements CodegenSupport {
  /** A task holds no more than this, whatever the number of groups and the limit. */
  private static final long MOST_BYTES = 16 << 20;

  private static final String OUTPUT_ROWS = "numOutputRows";

  private final Seq<Expression> keys;
  private final Seq<SortOrder> order;
  private final Ranking ranking;
  private final int limit;
  private final SparkPlan child;
  private final SQLMetric outputRows =
      SQLMetrics.createMetric(sparkContext(), "number of output rows");
  private transient @Nullable CodegenSupport parent;
  private String selector = "";
  private String drain = "";

  public GroupTopKExec(
      Seq<Expression> keys, Seq<SortOrder> order, Ranking ranking, int limit, SparkPlan child) {
    this.keys = keys;
    this.order = order;
    this.ranking = ranking;
    this.limit = limit;
    this.child = child;
  }

  public static Optional<SparkPlan> plan(LogicalPlan plan) {
    return plan instanceof GroupTopK top
        ? Optional.of(
            new GroupTopKExec(
                top.keys, top.order, top.ranking, top.limit, Hooks.planLater(top.child())))
        : Optional.empty();
  }

  /** What a task needs, without the plan. */
  public record Selectors(
      Seq<Expression> keys, Seq<SortOrder> order, Ranking ranking, int limit, Seq<Attribute> input)
      implements Serializable {
    public GroupSelector create() {
      return new GroupSelector(
          UnsafeProjection.create(keys, input)::apply,
          RowOrdering.create(order, input),
          ranking,
          limit,
          MOST_BYTES);
    }
  }

  private Selectors selectors() {
    return new Selectors(keys, order, ranking, limit, child.output());
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return child
        .execute()
        .mapPartitionsInternal(
            new Task(selectors(), outputRows), true, Scala.tag(InternalRow.class));
  }

  private record Task(Selectors selectors, SQLMetric outputRows)
      implements Function1<
              scala.collection.Iterator<InternalRow>, scala.collection.Iterator<InternalRow>>,
          Serializable {
    @Override
    public scala.collection.Iterator<InternalRow> apply(
        scala.collection.Iterator<InternalRow> input) {
      GroupSelector selector = selectors.create();
      return Scala.scalaIterator(
          new AbstractIterator<InternalRow>() {
            @Override
            protected @Nullable InternalRow computeNext() {
              UnsafeRow row = selector.poll();
              for (; row == null && input.hasNext(); row = selector.poll()) {
                selector.add((UnsafeRow) input.next());
              }
              if (row == null) {
                selector.release();
                row = selector.poll();
              }
              if (row == null) {
                return endOfData();
              }
              outputRows.add(1);
              return row;
            }
          });
    }
  }

  @Override
  public Seq<RDD<InternalRow>> inputRDDs() {
    return ((CodegenSupport) child).inputRDDs();
  }

  @Override
  public String doProduce(CodegenContext context) {
    String selectors =
        context.addReferenceObj("selectors", selectors(), Selectors.class.getCanonicalName());
    selector =
        context.addMutableState(
            GroupSelector.class.getName(),
            "selector",
            name -> name + " = " + selectors + ".create();",
            true,
            true);
    String row = context.freshName("row");
    String function = context.freshName("drain");
    String count = metricTerm(context, OUTPUT_ROWS);
    drain =
        context.addNewFunction(
            function,
            String.format(
                """
                private void %1$s() throws java.io.IOException {
                  UnsafeRow %2$s;
                  while ((%2$s = %3$s.poll()) != null) {
                    %4$s.add(1);
                    %5$s
                  }
                }
                """,
                function, row, selector, count, consume(context, null, row)),
            false);
    return ((CodegenSupport) child).produce(context, this)
        + "\n"
        + selector
        + ".release();\n"
        + drain
        + "();\n";
  }

  @Override
  public String doConsume(CodegenContext context, Seq<ExprCode> input, ExprCode row) {
    return String.format(
        "%s\n%s.add((UnsafeRow) %s);\n%s();\n", row.code(), selector, row.value(), drain);
  }

  @Override
  public AttributeSet usedInputs() {
    return AttributeSet$.MODULE$.empty();
  }

  /** One row in can let many out. */
  @Override
  public boolean needCopyResult() {
    return true;
  }

  @Override
  public @Nullable CodegenSupport parent() {
    return parent;
  }

  @Override
  public void parent_$eq(CodegenSupport parent) {
    this.parent = parent;
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return new scala.collection.immutable.Map.Map1<>(OUTPUT_ROWS, outputRows);
  }

  @Override
  public Seq<Attribute> output() {
    return child.output();
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  public Seq<SparkPlan> children() {
    return Scala.seq(List.of(child));
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return new GroupTopKExec(keys, order, ranking, limit, children.head());
  }

  @Override
  public scala.collection.immutable.List<Tuple2<String, org.json4s.JValue>> jsonFields() {
    return JavaExpression.noJsonFields();
  }

  private List<Object> arguments() {
    return List.of(keys, order, ranking, limit, child);
  }

  @Override
  public int productArity() {
    return arguments().size();
  }

  @Override
  public Object productElement(int index) {
    return arguments().get(index);
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof GroupTopKExec;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof GroupTopKExec that && arguments().equals(that.arguments());
  }

  @Override
  public int hashCode() {
    return arguments().hashCode();
  }
}
