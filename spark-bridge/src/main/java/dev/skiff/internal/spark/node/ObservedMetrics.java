package dev.skiff.internal.spark.node;

import dev.skiff.internal.spark.Nodes;
import dev.skiff.internal.spark.Scala;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.CollectMetrics;
import org.apache.spark.sql.execution.CollectMetricsExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Reports metrics that the engine has computed as Spark's own operator for {@code observe}, where
 * {@code Observation} and listeners look for them.
 */
public final class ObservedMetrics {
  private ObservedMetrics() {}

  /** Returns an operator that is never run, and whose metrics are these values. */
  public static SparkPlan of(CollectMetrics observer, InternalRow values) {
    List<NamedExpression> metrics = new ArrayList<>();
    for (NamedExpression metric : Scala.list(observer.metrics())) {
      Attribute column = metric.toAttribute();
      Literal value = new Literal(values.get(metrics.size(), column.dataType()), column.dataType());
      metrics.add(Nodes.alias(new Value(new Detail(value, column.nullable())), column));
    }
    return new CollectMetricsExec(
        observer.name(), Scala.seq(metrics), Nodes.literalScan(Scala.seq(List.of()), List.of()));
  }

  private record Detail(Literal value, boolean nullable) implements Serializable {}

  /** Unlike a literal it is not written into generated code, which so is compiled only once. */
  private static final class Value extends JavaExpression {
    private final Detail detail;

    Value(Detail detail) {
      super(List.of(), detail);
      this.detail = detail;
    }

    @Override
    public DataType dataType() {
      return detail.value().dataType();
    }

    @Override
    public boolean nullable() {
      return detail.nullable();
    }

    @Override
    public @Nullable Object eval(InternalRow row) {
      return detail.value().value();
    }

    @Override
    protected Expression withOperands(List<Expression> operands) {
      return this;
    }

    @Override
    protected String generate(JavaSource source, String isNull, String value) {
      return source.unbox(source.interpreted(detail.value()), dataType(), isNull, value);
    }
  }
}
