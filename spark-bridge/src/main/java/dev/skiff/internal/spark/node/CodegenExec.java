package dev.skiff.internal.spark.node;

import dev.skiff.internal.spark.Scala;
import java.io.Serializable;
import java.util.Iterator;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.EmptyBlock$;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.FalseLiteral$;
import org.apache.spark.sql.catalyst.expressions.codegen.JavaCode;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.collection.immutable.Seq;

/**
 * The operator of a {@link RowPlan}. It keeps each row in its partition, and takes part in
 * whole-stage code generation.
 */
public abstract class CodegenExec extends UnaryExec implements CodegenSupport {
  private transient @Nullable CodegenSupport parent;

  protected CodegenExec(SparkPlan child) {
    super(child);
  }

  /** What a task does with its partition where no code is generated. */
  @FunctionalInterface
  protected interface Task extends Serializable {
    Iterator<InternalRow> apply(Iterator<InternalRow> input);
  }

  private record ScalaTask(Task task)
      implements Function1<
              scala.collection.Iterator<InternalRow>, scala.collection.Iterator<InternalRow>>,
          Serializable {
    @Override
    public scala.collection.Iterator<InternalRow> apply(
        scala.collection.Iterator<InternalRow> input) {
      return Scala.scalaIterator(task.apply(Scala.iterator(input)));
    }
  }

  protected final RDD<InternalRow> mapPartitions(Task task) {
    return child
        .execute()
        .mapPartitionsInternal(new ScalaTask(task), true, Scala.tag(InternalRow.class));
  }

  /** Returns the name of a field of the generated class, which {@code factory.create()} fills. */
  protected static String taskState(CodegenContext context, Class<?> type, Serializable factory) {
    String reference =
        context.addReferenceObj("factory", factory, factory.getClass().getCanonicalName());
    return context.addMutableState(
        type.getName(), "state", name -> name + " = " + reference + ".create();", true, true);
  }

  /** Returns a column whose value is in two variables of the generated code already. */
  protected static ExprCode inVariables(Attribute column, String isNull, String value) {
    return new ExprCode(
        EmptyBlock$.MODULE$,
        column.nullable() ? JavaCode.isNullVariable(isNull) : FalseLiteral$.MODULE$,
        JavaCode.variable(value, column.dataType()));
  }

  /** Makes the expressions that are generated next read the row in a variable. */
  protected static void readFrom(CodegenContext context, String row) {
    context.currentVars_$eq(null);
    context.INPUT_ROW_$eq(row);
  }

  @Override
  public final Seq<RDD<InternalRow>> inputRDDs() {
    return ((CodegenSupport) child).inputRDDs();
  }

  @Override
  public final @Nullable CodegenSupport parent() {
    return parent;
  }

  @Override
  public final void parent_$eq(CodegenSupport parent) {
    this.parent = parent;
  }

  @Override
  public final Seq<Attribute> output() {
    return child.output();
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }
}
