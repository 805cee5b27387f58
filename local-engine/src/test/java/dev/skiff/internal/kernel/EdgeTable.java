package dev.skiff.internal.kernel;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import dev.skiff.internal.column.Batch;
import dev.skiff.internal.column.Column;
import dev.skiff.internal.column.Constant;
import dev.skiff.internal.column.Decoder;
import dev.skiff.internal.column.Kind;
import dev.skiff.internal.column.Selection;
import dev.skiff.internal.column.Vector;
import dev.skiff.internal.run.GiveUp;
import dev.skiff.internal.run.Run;
import dev.skiff.internal.run.TestRuns;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.Trees;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.optimizer.ConstantFolding;
import org.apache.spark.sql.catalyst.optimizer.ReplaceExpressions;
import org.apache.spark.sql.catalyst.optimizer.RewriteWithExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.classic.Dataset;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** Every combination of the edge values of some columns, on which kernels must agree with Spark. */
final class EdgeTable {
  private static final Object FAILS = new Object();

  final List<Attribute> columns;
  final List<InternalRow> rows = new ArrayList<>();
  private final LogicalPlan relation;

  /** Takes columns as in {@code a int, b string}. */
  EdgeTable(String definition) {
    relation =
        TestRuns.SPARK
            .createDataFrame(List.<Row>of(), StructType.fromDDL(definition))
            .queryExecution()
            .analyzed();
    columns = Scala.list(relation.output());
    List<List<Optional<Object>>> values =
        columns.stream().map(column -> EdgeValues.of(column.dataType())).toList();
    for (List<Optional<Object>> row : Lists.cartesianProduct(values)) {
      rows.add(new GenericInternalRow(row.stream().map(value -> value.orElse(null)).toArray()));
    }
  }

  Kernels kernels(Run run) {
    return new Kernels(run, new Inputs(columns), 3, 4);
  }

  /** Resolves SQL as the optimizer would leave it, short of simplifying it. */
  Expression parse(String sql) {
    LogicalPlan plan =
        Dataset.ofRows(TestRuns.SPARK, relation).selectExpr(sql).queryExecution().analyzed();
    plan = ConstantFolding.apply(RewriteWithExpression.apply(ReplaceExpressions.apply(plan)));
    Expression output = (Expression) ((Project) plan).projectList().head();
    return output instanceof Alias alias ? alias.child() : output;
  }

  Batch batch(List<InternalRow> some) {
    List<DataType> types = new Inputs(columns).types();
    Batch batch = new Decoder(some.iterator(), types, bytes -> {}).next(Integer.MAX_VALUE);
    return batch != null
        ? batch
        : Batch.of(0, types.stream().map(type -> new Constant(type, null)).toArray(Column[]::new));
  }

  /** Checks each expression with ANSI mode on and off, and that none needs the bridge. */
  void checkNative(String... expressions) {
    for (boolean ansi : new boolean[] {false, true}) {
      TestRuns.SPARK.conf().set("spark.sql.ansi.enabled", ansi);
      for (String sql : expressions) {
        checkNative(parse(sql));
      }
    }
  }

  void checkNative(Expression expression) {
    try (Run run = TestRuns.small(1L << 30)) {
      KernelCompiler compiler =
          new KernelCompiler(new ExpressionContext(run, 0, 1), new Inputs(columns));
      check(expression, compiler.compile(expression));
      assertFalse(compiler.hasBridged(), expression::toString);
    }
  }

  void check(String... expressions) {
    try (Run run = TestRuns.small(1L << 30)) {
      for (String sql : expressions) {
        Expression expression = parse(sql);
        check(expression, kernels(run).compile(expression));
      }
    }
  }

  /** Tries each row alone, since one extreme value hands its whole batch to Spark, then batches. */
  private void check(Expression expression, Kernel kernel) {
    Expression bound =
        Trees.replace(
            expression,
            node ->
                node instanceof Attribute column
                    ? new BoundReference(columns.indexOf(column), column.dataType(), true)
                    : node);
    List<InternalRow> good = new ArrayList<>();
    List<Object> answers = new ArrayList<>();
    for (InternalRow row : rows) {
      Object expected = sparkAnswer(bound, row);
      Supplier<String> context =
          () ->
              expression
                  + " of "
                  + columns.stream().map(Attribute::dataType).toList()
                  + " on "
                  + row;
      if (expected == FAILS) {
        assertThrows(GiveUp.class, () -> kernel.evaluate(batch(List.of(row))), context);
      } else {
        compare(
            Collections.singletonList(expected), kernel, batch(List.of(row)), expression, context);
        good.add(row);
        answers.add(expected);
      }
    }
    compare(answers, kernel, batch(good), expression, expression::toString);
    compare(List.of(), kernel, batch(List.of()), expression, expression::toString);
    if (good.size() < rows.size()) {
      assertThrows(GiveUp.class, () -> kernel.evaluate(batch(rows)), expression::toString);
    }
  }

  private static Object sparkAnswer(Expression bound, InternalRow row) {
    try {
      return InternalRow.copyValue(bound.eval(row));
    } catch (RuntimeException e) {
      return FAILS;
    }
  }

  private static void compare(
      List<Object> expected,
      Kernel kernel,
      Batch batch,
      Expression expression,
      Supplier<String> context) {
    DataType type = expression.dataType();
    assertEquals(expected, values(kernel.evaluate(batch), batch.size, type), context);
    if (type instanceof BooleanType) {
      Selection selected = kernel.select(batch);
      assertEquals(
          IntStream.range(0, batch.size)
              .filter(i -> Objects.equals(expected.get(i), true))
              .boxed()
              .toList(),
          Ints.asList(selected.rows()).subList(0, selected.size),
          context);
    }
  }

  static List<Object> values(Vector vector, int size, DataType type) {
    return IntStream.range(0, size).mapToObj(row -> Kind.of(type).box(vector, row, type)).toList();
  }
}
