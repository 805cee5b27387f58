package dev.skiff.internal.rewrite.topn;

import com.google.common.collect.AbstractIterator;
import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.node.CodegenExec;
import dev.skiff.internal.spark.task.TaskMemory;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** Runs a {@link GroupTopK}, inside the generated code of its stage if there is any. */
public final class GroupTopKExec extends CodegenExec {
  /** A task holds no more than this, whatever the number of groups and the limit. */
  private static final long MOST_BYTES = 16 << 20;

  private static final String OUTPUT_ROWS = "numOutputRows";

  private final Seq<Expression> keys;
  private final Seq<SortOrder> order;
  private final Ranking ranking;
  private final int limit;

  private final SQLMetric outputRows =
      SQLMetrics.createMetric(sparkContext(), "number of output rows");

  private String selector = "";
  private String drain = "";

  public GroupTopKExec(
      Seq<Expression> keys, Seq<SortOrder> order, Ranking ranking, int limit, SparkPlan child) {
    super(child);
    this.keys = keys;
    this.order = order;
    this.ranking = ranking;
    this.limit = limit;
  }

  /** What a task needs, without the plan. */
  public record Selectors(
      Seq<Expression> keys, Seq<SortOrder> order, Ranking ranking, int limit, Seq<Attribute> input)
      implements Serializable {
    public GroupSelector create() {
      TaskMemory memory = new TaskMemory();
      return new GroupSelector(
          UnsafeProjection.create(keys, input)::apply,
          RowOrdering.create(order, input),
          ranking,
          limit,
          bytes -> bytes <= MOST_BYTES && memory.covers(bytes),
          memory::release);
    }
  }

  private Selectors selectors() {
    return new Selectors(keys, order, ranking, limit, child.output());
  }

  @Override
  public RDD<InternalRow> doExecute() {
    Selectors selectors = selectors();
    SQLMetric count = outputRows;
    return mapPartitions(input -> select(input, selectors.create(), count));
  }

  private static Iterator<InternalRow> select(
      Iterator<InternalRow> input, GroupSelector selector, SQLMetric outputRows) {
    return new AbstractIterator<>() {
      @Override
      protected @Nullable InternalRow computeNext() {
        UnsafeRow row = selector.poll();
        while (row == null && input.hasNext()) {
          row = selector.add((UnsafeRow) input.next());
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
    };
  }

  @Override
  public String doProduce(CodegenContext context) {
    selector = taskState(context, GroupSelector.class, selectors());
    String row = context.freshName("row");
    String function = context.freshName("drain");
    String count = metricTerm(context, OUTPUT_ROWS);
    drain =
        context.addNewFunction(
            function,
            String.format(
                """
                private void %1$s(UnsafeRow %2$s) throws java.io.IOException {
                  for (; %2$s != null; %2$s = %3$s.poll()) {
                    %4$s.add(1);
                    %5$s
                  }
                }
                """,
                function, row, selector, count, consume(context, null, row)),
            false);
    return String.format(
        "%1$s\n%2$s.release();\n%3$s(%2$s.poll());\n",
        ((CodegenSupport) child).produce(context, this), selector, drain);
  }

  @Override
  public String doConsume(CodegenContext context, Seq<ExprCode> input, ExprCode row) {
    return String.format(
        "%s\n%s(%s.add((UnsafeRow) %s));\n", row.code(), drain, selector, row.value());
  }

  @Override
  public AttributeSet usedInputs() {
    return Expressions.NO_COLUMNS;
  }

  /** One row in can let many out. */
  @Override
  public boolean needCopyResult() {
    return true;
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return new scala.collection.immutable.Map.Map1<>(OUTPUT_ROWS, outputRows);
  }

  @Override
  protected SparkPlan withChild(SparkPlan newChild) {
    return new GroupTopKExec(keys, order, ranking, limit, newChild);
  }

  @Override
  public List<Object> arguments() {
    return List.of(keys, order, ranking, limit, child);
  }
}
