package dev.skiff.internal.spark;

import com.google.common.collect.Lists;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Generator;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.MutableProjection;
import org.apache.spark.sql.catalyst.expressions.MutableProjection$;
import org.apache.spark.sql.catalyst.expressions.Nondeterministic;
import org.apache.spark.sql.catalyst.expressions.SpecificInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.trees.CurrentOrigin;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** Runs Catalyst's expressions on rows. */
public final class Evaluation {
  private Evaluation() {}

  /**
   * Generates a class for a bound expression. The function gives its value in a row that it reuses.
   */
  public static UnaryOperator<InternalRow> compile(Expression bound) {
    MutableProjection projection = MutableProjection$.MODULE$.create(Scala.seq(List.of(bound)));
    projection.target(new SpecificInternalRow(Scala.<DataType>seq(List.of(bound.dataType()))));
    projection.initialize(0);
    return projection::apply;
  }

  /**
   * Generates a class for bound expressions. The function reuses the {@code UnsafeRow} it gives.
   */
  public static UnaryOperator<InternalRow> compile(List<Expression> bound) {
    return UnsafeProjection.create(Scala.<Expression>seq(bound))::apply;
  }

  /**
   * Generates a class for a bound expression of any type. The function gives a copy of its value.
   */
  public static Function<InternalRow, @Nullable Object> compileBoxed(
      Expression bound, int partition) {
    MutableProjection projection = MutableProjection$.MODULE$.create(Scala.seq(List.of(bound)));
    GenericInternalRow target = new GenericInternalRow(1);
    projection.target(target).initialize(partition);
    return row -> projection.apply(row).get(0, bound.dataType());
  }

  /** Returns what gives an expression's value over some columns, in a row that it reuses. */
  public static UnaryOperator<InternalRow> projection(Expression value, Seq<Attribute> input) {
    return MutableProjection$.MODULE$.create(Scala.seq(List.of(value)), input)::apply;
  }

  /** Returns the expressions with positions among some columns in place of those columns. */
  public static List<Expression> bind(Seq<Expression> values, Seq<Attribute> input) {
    return Scala.list(
        BindReferences.bindReferences(
            values,
            org.apache.spark.sql.catalyst.expressions.package$.MODULE$.AttributeSeq(input)));
  }

  /** Returns the rows that a bound generator makes of one. */
  public static Iterator<InternalRow> generate(Expression generator, InternalRow input) {
    return Scala.iterator(((Generator) generator).eval(input));
  }

  /**
   * Returns a copy in which every function is a new object. Many keep a buffer or their last
   * pattern without declaring that they have state, so no two threads may share one.
   */
  public static Expression freshCopy(Expression expression) {
    if (expression.children().isEmpty()) {
      return expression.freshCopyIfContainsStatefulExpression();
    }
    IndexedSeq<Expression> children =
        Scala.<Expression>seq(Lists.transform(Trees.children(expression), Evaluation::freshCopy))
            .toIndexedSeq();
    Expression copy =
        CurrentOrigin.withOrigin(
            expression.origin(), () -> expression.withNewChildrenInternal(children));
    copy.copyTagsFrom(expression);
    return copy;
  }

  /** Seeds the nondeterministic parts of an expression for a partition. */
  public static void initialize(Expression expression, int partition) {
    if (!expression.deterministic()) {
      Trees.forEach(
          expression,
          node -> {
            if (node instanceof Nondeterministic seeded) {
              seeded.initialize(partition);
            }
          });
    }
  }
}
