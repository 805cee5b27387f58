package dev.skiff.internal.spark;

import java.util.Iterator;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Generator;
import org.apache.spark.sql.catalyst.expressions.MutableProjection;
import org.apache.spark.sql.catalyst.expressions.MutableProjection$;
import org.apache.spark.sql.catalyst.expressions.Nondeterministic;
import org.apache.spark.sql.catalyst.expressions.SpecificInternalRow;
import org.apache.spark.sql.types.DataType;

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

  /** Returns the rows that a bound generator makes of one. */
  public static Iterator<InternalRow> generate(Expression generator, InternalRow input) {
    return Scala.iterator(((Generator) generator).eval(input));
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
