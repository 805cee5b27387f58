package dev.skiff.internal.udf.python.guard;

import com.google.common.collect.Iterables;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.node.CodegenExec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;

/** Runs a {@link PythonGuard}. In generated code, a row that passes is never built. */
public final class PythonGuardExec extends CodegenExec {
  private final Attribute failed;
  private final Seq<Expression> inputs;
  private final Seq<Attribute> results;

  /** An operator above may send this one to a task, and not every logical node can be sent. */
  private final transient PythonStep original;

  private String repair = "";
  private String emit = "";
  private String drain = "";

  public PythonGuardExec(
      Attribute failed,
      Seq<Expression> inputs,
      Seq<Attribute> results,
      PythonStep original,
      SparkPlan child) {
    super(child);
    this.failed = failed;
    this.inputs = inputs;
    this.results = results;
    this.original = original;
  }

  private GuardPlan repairs() {
    return GuardPlan.of(session(), failed, inputs, results, original, output());
  }

  @Override
  public RDD<InternalRow> doExecute() {
    GuardPlan repairs = repairs();
    return mapPartitions(repairs::over);
  }

  @Override
  public boolean supportCodegen() {
    return !original.wholeBatches() && CodeGenerator.isValidParamLength(3 * output().size() + 1);
  }

  /** A stage that has stopped for its reader goes on with the rows that are ready. */
  @Override
  public String doProduce(CodegenContext context) {
    repair = taskState(context, RowRepair.class, repairs());
    emit = defineEmit(context);
    drain = defineDrain(context);
    return String.format(
        "%1$s();\nif (shouldStop()) return;\n%2$s\n%3$s.release();\n%1$s();\n",
        drain, ((CodegenSupport) child).produce(context, this), repair);
  }

  /** Rows leave from two places, but the operators above may be generated only once. */
  private String defineEmit(CodegenContext context) {
    List<String> parameters = new ArrayList<>();
    List<ExprCode> columns = new ArrayList<>();
    for (Attribute column : Scala.list(output())) {
      String isNull = context.freshName("isNull");
      String value = context.freshName("value");
      parameters.add(
          "boolean " + isNull + ", " + CodeGenerator.javaType(column.dataType()) + " " + value);
      columns.add(inVariables(column, isNull, value));
    }
    return define(
        context, "emit", String.join(", ", parameters), consume(context, Scala.seq(columns), null));
  }

  private String defineDrain(CodegenContext context) {
    String row = context.freshName("row");
    readFrom(context, row);
    List<ExprCode> columns = new ArrayList<>();
    for (Attribute column : Scala.list(output())) {
      columns.add(
          new BoundReference(columns.size(), column.dataType(), column.nullable())
              .genCode(context));
    }
    return define(
        context,
        "drain",
        "",
        String.format(
            "while (%2$s !shouldStop()) {\nInternalRow %1$s = %3$s.poll();\nif (%1$s == null) break;\n%4$s\n%5$s\n}",
            row,
            limitNotReachedCond(),
            repair,
            evaluateVariables(Scala.seq(columns)),
            emitting(columns)));
  }

  private static String define(
      CodegenContext context, String name, String parameters, String body) {
    String function = context.freshName(name);
    return context.addNewFunction(
        function,
        String.format(
            "private void %s(%s) throws java.io.IOException {\n%s\n}\n",
            function, parameters, body),
        false);
  }

  private String emitting(List<ExprCode> columns) {
    return columns.stream()
        .map(column -> column.isNull().code() + ", " + column.value().code())
        .collect(Collectors.joining(", ", emit + "(", ");"));
  }

  @Override
  public String doConsume(CodegenContext context, Seq<ExprCode> input, ExprCode row) {
    List<ExprCode> columns = Scala.list(input);
    int flag = Iterables.indexOf(Scala.list(output()), failed::semanticEquals);
    return String.format(
        "if (!%1$s && %2$s.letsPass()) {\n%3$s\n} else {\n%4$s\n%2$s.add(%5$s);\n%6$s();\n}\n",
        columns.get(flag).value().code(),
        repair,
        emitting(columns),
        row.code(),
        row.value().code(),
        drain);
  }

  @Override
  public AttributeSet usedInputs() {
    return outputSet();
  }

  @Override
  public boolean canCheckLimitNotReached() {
    return true;
  }

  /** It claims no more than Spark's operator, so that Spark plans the same shuffles above it. */
  @Override
  public Partitioning outputPartitioning() {
    return original.keepsPartitioning() ? child.outputPartitioning() : new UnknownPartitioning(0);
  }

  @Override
  public List<Object> arguments() {
    return Arrays.asList(failed, inputs, results, original, child);
  }

  @Override
  protected SparkPlan withChild(SparkPlan newChild) {
    return new PythonGuardExec(failed, inputs, results, original, newChild);
  }
}
