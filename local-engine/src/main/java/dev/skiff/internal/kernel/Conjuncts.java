package dev.skiff.internal.kernel;

import dev.skiff.internal.analysis.Fallibility;
import dev.skiff.internal.column.Batch;
import dev.skiff.internal.spark.Expressions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;

/**
 * A WHERE clause as tests that narrow a batch one after another. A test that can fail sees exactly
 * the rows that it would in Spark's generated code; between such tests, the cheap ones go first.
 */
final class Conjuncts implements UnaryOperator<Batch> {
  private final List<Kernel> tests = new ArrayList<>();

  Conjuncts(KernelCompiler compiler, Expression condition) {
    List<Expression> conjuncts = Expressions.conjuncts(condition);
    boolean allSafe = Fallibility.isSafe(condition);
    List<Kernel> movable = new ArrayList<>();
    for (Expression conjunct : allSafe ? conjuncts : inSparkOrder(conjuncts)) {
      Kernel test = compiler.compile(conjunct);
      if (allSafe || Fallibility.isSafe(conjunct)) {
        merge(movable, test);
      } else {
        flush(movable);
        tests.add(test);
      }
    }
    flush(movable);
  }

  @Override
  public Batch apply(Batch batch) {
    Batch remaining = batch;
    for (int i = 0; i < tests.size() && remaining.size > 0; i++) {
      remaining = remaining.filter(tests.get(i).select(remaining));
    }
    return remaining;
  }

  /**
   * Spark holds back IS NOT NULL tests. It checks each column that they cover just before the first
   * other conjunct that reads it, and runs the rest last.
   */
  private static List<Expression> inSparkOrder(List<Expression> conjuncts) {
    List<Expression> heldBack = new ArrayList<>();
    List<Expression> others = new ArrayList<>();
    Set<ExprId> unchecked = new HashSet<>();
    for (Expression conjunct : conjuncts) {
      if (conjunct instanceof IsNotNull test
          && !Expressions.exists(test.child(), node -> !node.nullIntolerant())) {
        heldBack.add(test);
        Expressions.references(test).forEach(column -> unchecked.add(column.exprId()));
      } else {
        others.add(conjunct);
      }
    }
    List<Expression> ordered = new ArrayList<>();
    for (Expression other : others) {
      for (Attribute column : Expressions.references(other)) {
        if (unchecked.remove(column.exprId())) {
          ordered.add(new IsNotNull(column));
        }
      }
      ordered.add(other);
    }
    ordered.addAll(heldBack);
    return ordered;
  }

  private static void merge(List<Kernel> movable, Kernel test) {
    for (int i = 0; i < movable.size(); i++) {
      if (test instanceof RangeTest range && movable.get(i) instanceof RangeTest earlier) {
        Optional<RangeTest> both = earlier.intersect(range);
        if (both.isPresent()) {
          movable.set(i, both.get());
          return;
        }
      }
    }
    movable.add(test);
  }

  private void flush(List<Kernel> movable) {
    movable.sort(Comparator.comparingInt(Conjuncts::cost));
    tests.addAll(movable);
    movable.clear();
  }

  private static int cost(Kernel test) {
    if (test instanceof RangeTest range && range.operand() instanceof ColumnKernel) {
      return range.low() == range.high() && !range.outside() ? 0 : 1;
    }
    if (test instanceof NullTest nullTest && nullTest.operand() instanceof ColumnKernel) {
      return 2;
    }
    return test instanceof Bridge ? 4 : 3;
  }
}
