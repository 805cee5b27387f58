package dev.skiff.internal.statistics;

import dev.skiff.internal.setting.ThinkSettings;
import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Nodes;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.state.ApplicationScope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * The estimated output of a plan of scans, filters, select lists, inner joins and aggregates.
 *
 * @param columns the statistics of the columns that come straight from a source
 * @param guessed whether some step was judged without statistics
 */
public record Cardinality(double rows, Map<ExprId, ColumnStatistics> columns, boolean guessed) {
  /** Returns nothing if a source has no statistics, or the plan has other operators. */
  public static Optional<Cardinality> of(LogicalPlan plan) {
    return !StatisticsStore.hasAny() || !ThinkSettings.enabled(SQLConf.get())
        ? Optional.empty()
        : estimate(plan);
  }

  private static Optional<Cardinality> estimate(LogicalPlan plan) {
    if (plan instanceof LogicalRelation table
        && table.relation() instanceof HadoopFsRelation files) {
      return StatisticsStore.of(ApplicationScope.of(files.sparkSession()))
          .get(files)
          .map(source -> scan(source, Plans.output(table)));
    } else if (plan instanceof LocalRelation local) {
      return Optional.of(new Cardinality(local.data().size(), Map.of(), false));
    } else if (plan instanceof Filter filter) {
      return estimate(filter.child())
          .map(child -> child.filter(Expressions.conjuncts(filter.condition())));
    } else if (plan instanceof Project project) {
      return estimate(project.child())
          .map(child -> child.select(Expressions.upcast(project.projectList())));
    } else if (plan instanceof Aggregate aggregate) {
      return estimate(aggregate.child()).map(child -> child.group(aggregate));
    } else if (plan instanceof Join join && join.joinType() instanceof InnerLike) {
      List<Expression> conjuncts =
          Scala.optional(join.condition()).map(Expressions::conjuncts).orElse(List.of());
      return estimate(join.left())
          .flatMap(left -> estimate(join.right()).map(right -> left.join(right, conjuncts)));
    }
    return Optional.empty();
  }

  private static Cardinality scan(SourceStatistics source, List<Attribute> output) {
    Map<ExprId, ColumnStatistics> columns = new HashMap<>();
    for (Attribute attribute : output) {
      ColumnStatistics column = source.columns().get(attribute.name());
      if (column != null) {
        columns.put(attribute.exprId(), column);
      }
    }
    return new Cardinality(source.rows(), columns, false);
  }

  private Cardinality filter(List<Expression> conjuncts) {
    Selectivity passing = Selectivity.of(conjuncts, columns);
    return new Cardinality(
        Math.max(1, rows * passing.share()), columns, guessed || passing.guessed());
  }

  private Cardinality select(List<Expression> list) {
    Map<ExprId, ColumnStatistics> selected = new HashMap<>();
    for (Expression item : list) {
      if (Nodes.withoutAlias(item) instanceof Attribute source
          && columns.containsKey(source.exprId())) {
        selected.put(((NamedExpression) item).exprId(), columns.get(source.exprId()));
      }
    }
    return new Cardinality(rows, selected, guessed);
  }

  /** Keys may depend on each other, so this takes the fewest groups that they can form. */
  private Cardinality group(Aggregate aggregate) {
    List<Expression> keys = Scala.list(aggregate.groupingExpressions());
    double groups = keys.stream().mapToDouble(key -> distinct(key).orElse(1)).max().orElse(1);
    Map<ExprId, ColumnStatistics> kept = new HashMap<>();
    select(Expressions.upcast(aggregate.aggregateExpressions()))
        .columns
        .forEach((id, column) -> kept.put(id, column.evenlySpread()));
    return new Cardinality(
        groups, kept, guessed || keys.stream().anyMatch(key -> distinct(key).isEmpty()));
  }

  /** Estimates an inner join on these conjuncts. */
  public Cardinality join(Cardinality other, List<Expression> conjuncts) {
    double matching = 1;
    double rarest = 1;
    List<Expression> rest = new ArrayList<>();
    boolean unknownKeys = false;
    for (Expression conjunct : conjuncts) {
      if (conjunct instanceof EqualTo || conjunct instanceof EqualNullSafe) {
        BinaryComparison keys = (BinaryComparison) conjunct;
        OptionalDouble known = matching(keys.left(), other, keys.right());
        known = known.isPresent() ? known : matching(keys.right(), other, keys.left());
        unknownKeys |= known.isEmpty();
        // Without statistics, the smaller side is taken to be a table of keys.
        double share = known.orElse(1 / Math.max(1, Math.min(rows, other.rows)));
        matching *= share;
        rarest = Math.min(rarest, share);
      } else {
        rest.add(conjunct);
      }
    }
    // Several keys together have no more values than there are rows.
    matching = Math.max(matching, Math.min(rarest, 1 / Math.max(1, Math.max(rows, other.rows))));
    Map<ExprId, ColumnStatistics> both = new HashMap<>(columns);
    both.putAll(other.columns);
    return new Cardinality(
            rows * other.rows * matching, both, guessed || other.guessed || unknownKeys)
        .filter(rest);
  }

  /** Returns the share of all pairs whose keys are equal. */
  private OptionalDouble matching(Expression key, Cardinality other, Expression otherKey) {
    ColumnStatistics mine = column(key);
    ColumnStatistics theirs = other.column(otherKey);
    if (mine == null || theirs == null) {
      return OptionalDouble.empty();
    }
    double even = 1 / Math.max(distinct(key).orElse(1), other.distinct(otherKey).orElse(1));
    double skewed = 0;
    for (var value : mine.frequent().entrySet()) {
      skewed += value.getValue() * theirs.frequent().getOrDefault(value.getKey(), 0.0);
    }
    return OptionalDouble.of(Math.max(even, skewed));
  }

  private OptionalDouble distinct(Expression key) {
    ColumnStatistics column = column(key);
    return column == null
        ? OptionalDouble.empty()
        : OptionalDouble.of(Math.max(1, Math.min(rows, column.distinct())));
  }

  private @Nullable ColumnStatistics column(Expression key) {
    if (key instanceof Cast cast && Cast.canUpCast(cast.child().dataType(), cast.dataType())) {
      return column(cast.child());
    }
    ColumnStatistics column =
        key instanceof Attribute attribute ? columns.get(attribute.exprId()) : null;
    return column != null && column.hasValues() ? column : null;
  }
}
