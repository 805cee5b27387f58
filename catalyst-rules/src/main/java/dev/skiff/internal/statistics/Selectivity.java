package dev.skiff.internal.statistics;

import dev.skiff.internal.analysis.Fallibility;
import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the share of rows that pass some conjuncts. An equality is judged by the frequent
 * values and the distinct count. Any other test of one column is tried on that column's histogram,
 * which is a fair sample of it.
 *
 * @param guessed whether the statistics said nothing about some part
 */
public record Selectivity(double share, boolean guessed) {
  private static final Selectivity ALL = new Selectivity(1, false);
  private static final Selectivity UNKNOWN = new Selectivity(0.5, true);

  /** Tests of different columns are taken to be independent. */
  public static Selectivity of(List<Expression> conjuncts, Map<ExprId, ColumnStatistics> columns) {
    Selectivity all = ALL;
    Map<ExprId, List<Expression>> byColumn = new HashMap<>();
    for (Expression conjunct : conjuncts) {
      List<Attribute> read = Trees.references(conjunct);
      if (read.size() == 1
          && columns.containsKey(read.get(0).exprId())
          && Fallibility.isSafe(conjunct)) {
        byColumn.computeIfAbsent(read.get(0).exprId(), column -> new ArrayList<>()).add(conjunct);
      } else if (conjunct instanceof Or) {
        all = all.and(ofAny(Expressions.disjuncts(conjunct), columns));
      } else {
        all = all.and(UNKNOWN);
      }
    }
    for (var tests : byColumn.entrySet()) {
      all =
          all.and(ofColumn(tests.getValue(), Objects.requireNonNull(columns.get(tests.getKey()))));
    }
    return all;
  }

  private static Selectivity ofAny(
      List<Expression> disjuncts, Map<ExprId, ColumnStatistics> columns) {
    return disjuncts.stream()
        .map(disjunct -> of(Expressions.conjuncts(disjunct), columns).opposite())
        .reduce(ALL, Selectivity::and)
        .opposite();
  }

  private Selectivity and(Selectivity other) {
    return new Selectivity(share * other.share, guessed || other.guessed);
  }

  private Selectivity opposite() {
    return new Selectivity(1 - share, guessed);
  }

  private static Selectivity ofColumn(List<Expression> tests, ColumnStatistics column) {
    List<Expression> ofValues =
        tests.stream()
            .filter(
                test ->
                    !(test instanceof IsNotNull present && present.child() instanceof Attribute))
            .toList();
    if (ofValues.isEmpty()) {
      return new Selectivity(1 - column.nulls(), false);
    }
    if (!column.hasValues()
        || !Trees.references(tests.get(0)).get(0).dataType().equals(column.type())) {
      return UNKNOWN;
    }
    double ofNulls = column.nulls() > 0 && passes(bind(tests), null) ? column.nulls() : 0;
    return new Selectivity(ofNulls + (1 - column.nulls()) * shareOfValues(ofValues, column), false);
  }

  private static double shareOfValues(List<Expression> tests, ColumnStatistics column) {
    for (Expression test : tests) {
      List<Object> wanted = wantedValues(test);
      if (!wanted.isEmpty()) {
        return Math.min(1, wanted.stream().mapToDouble(column::shareOf).sum());
      }
    }
    Expression bound = bind(tests);
    long passing = column.histogram().stream().filter(value -> passes(bound, value)).count();
    // What no bucket's middle passes is rare, but need not be absent.
    return Math.max(0.25, (double) passing) / column.histogram().size();
  }

  /** Returns the constants of an equality or an IN list on a bare column, and otherwise none. */
  private static List<Object> wantedValues(Expression test) {
    if (test instanceof InSet in && in.child() instanceof Attribute) {
      return Expressions.members(in).stream().filter(Objects::nonNull).toList();
    }
    List<Expression> operands = Trees.children(test);
    if (!(test instanceof EqualTo || test instanceof EqualNullSafe || test instanceof In)
        || operands.stream().filter(Attribute.class::isInstance).count() != 1
        || operands.stream().filter(Literal.class::isInstance).count() != operands.size() - 1) {
      return List.of();
    }
    return operands.stream()
        .filter(Literal.class::isInstance)
        .map(constant -> ((Literal) constant).value())
        .filter(Objects::nonNull)
        .toList();
  }

  private static Expression bind(List<Expression> tests) {
    return Trees.replace(
        Expressions.and(tests).orElseThrow(),
        node -> node instanceof Attribute ? new BoundReference(0, node.dataType(), true) : node);
  }

  private static boolean passes(Expression bound, @Nullable Object value) {
    InternalRow row = new GenericInternalRow(new Object[] {value});
    return Boolean.TRUE.equals(bound.eval(row));
  }
}
