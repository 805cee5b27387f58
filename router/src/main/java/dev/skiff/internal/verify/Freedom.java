package dev.skiff.internal.verify;

import dev.skiff.internal.sink.RowSink;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.node.RowPlan;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.AttachDistributedSequence;
import org.apache.spark.sql.catalyst.plans.logical.BaseEvalPython;
import org.apache.spark.sql.catalyst.plans.logical.BaseEvalPythonUDTF;
import org.apache.spark.sql.catalyst.plans.logical.DeserializeToObject;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MapElements;
import org.apache.spark.sql.catalyst.plans.logical.MapInArrow;
import org.apache.spark.sql.catalyst.plans.logical.MapInPandas;
import org.apache.spark.sql.catalyst.plans.logical.MapPartitions;
import org.apache.spark.sql.catalyst.plans.logical.ObjectConsumer;
import org.apache.spark.sql.catalyst.plans.logical.Offset;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SerializeFromObject;
import org.apache.spark.sql.catalyst.plans.logical.Tail;
import org.apache.spark.sql.catalyst.plans.logical.TypedFilter;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;

/**
 * How much of a plan's result may differ between two runs of stock Spark, beside its {@link
 * OpenColumns}. See docs/parity.md.
 */
enum Freedom {
  NONE,
  /** The order of the rows, apart from their sort keys. */
  ORDER,
  /** Which rows a limit at the top keeps, but not their number or their sort keys. */
  CHOICE,
  /** Any value may follow from an order or a partitioning that Spark leaves open. */
  VALUES;

  /** These give each partition's rows from the same partition of their input, in its order. */
  private static final List<Class<?>> NARROW =
      List.of(
          Project.class,
          Filter.class,
          Generate.class,
          Union.class,
          RowPlan.class,
          BaseEvalPython.class,
          DeserializeToObject.class,
          SerializeFromObject.class,
          TypedFilter.class,
          MapElements.class,
          MapPartitions.class,
          MapInPandas.class,
          MapInArrow.class);

  /** The action has asked for {@code part} of the plan's rows, and got {@code rows} of them. */
  static Freedom of(LogicalPlan plan, RowSink part, int rows) {
    LogicalPlan below = plan;
    boolean limited = !part.equals(RowSink.ALL) && rows >= part.count();
    for (; below instanceof Project || isLimit(below); below = below.children().head()) {
      limited |= below instanceof Offset || (isLimit(below) && rows >= countOf(below));
    }
    if (Trees.exists(below, Freedom::seesOpenOrder) || OpenColumns.of(plan).isEmpty()) {
      return VALUES;
    }
    return !shuffles(below) ? NONE : limited ? CHOICE : ORDER;
  }

  /** Whether a value may be a sum of floating-point numbers. */
  static boolean rounds(LogicalPlan plan) {
    return Trees.exists(plan, node -> node instanceof Aggregate || node instanceof Window);
  }

  static boolean isFloating(Expression value) {
    return value.dataType() instanceof DoubleType || value.dataType() instanceof FloatType;
  }

  static boolean isLimit(LogicalPlan node) {
    return node instanceof GlobalLimit
        || node instanceof LocalLimit
        || node instanceof Offset
        || node instanceof Tail;
  }

  private static int countOf(LogicalPlan limit) {
    return limit.expressions().head() instanceof Literal count
            && count.value() instanceof Integer rows
        ? rows
        : 0;
  }

  private static boolean shuffles(LogicalPlan plan) {
    return Trees.exists(
        plan,
        node ->
            !(node.children().isEmpty()
                || NARROW.stream().anyMatch(type -> type.isInstance(node))
                || isLimit(node)));
  }

  static boolean seesOpenOrder(LogicalPlan node) {
    boolean seesOrder =
        isLimit(node)
            || node instanceof AttachDistributedSequence
            || node instanceof ObjectConsumer
            || node instanceof BaseEvalPythonUDTF
            || node.nodeName().contains("InPandas")
            || node.nodeName().contains("InArrow");
    return seesOrder && shuffles(node);
  }
}
