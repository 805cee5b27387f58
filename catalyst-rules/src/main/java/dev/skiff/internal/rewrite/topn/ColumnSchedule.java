package dev.skiff.internal.rewrite.topn;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.skiff.internal.analysis.UserCode;
import dev.skiff.internal.spark.Nodes;
import dev.skiff.internal.spark.Plans;
import dev.skiff.internal.spark.Trees;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.jspecify.annotations.Nullable;

/** Divides the columns that are computed just under a sort into those before it and those after. */
final class ColumnSchedule {
  /** The columns that one projection defines. */
  private record Stage(List<Alias> columns) {
    List<Expression> expressions() {
      return List.copyOf(columns);
    }

    LogicalPlan over(LogicalPlan input) {
      List<Expression> all = new ArrayList<>(Plans.output(input));
      all.addAll(columns);
      return Nodes.project(all, input);
    }
  }

  private final Sort sort;
  private final LogicalPlan base;
  private final List<Stage> early = new ArrayList<>();
  private final List<Stage> late = new ArrayList<>();
  private final Set<ExprId> deferred = new HashSet<>();

  private ColumnSchedule(Sort sort, LogicalPlan base) {
    this.sort = sort;
    this.base = base;
  }

  /** Returns null if no costly column can wait. */
  static @Nullable ColumnSchedule of(Sort sort) {
    List<LogicalPlan> levels = new ArrayList<>();
    Set<ExprId> needed = Trees.ids(Trees.references(Trees.expressions(sort)));
    LogicalPlan base = sort.child();
    for (; isMovable(base); base = Trees.children(base).get(0)) {
      levels.add(base);
      for (Alias alias : aliases(base)) {
        if (needed.contains(alias.exprId()) || !Costs.maySkip(alias)) {
          needed.add(alias.exprId());
          needed.addAll(Trees.ids(Trees.references(alias)));
        }
      }
    }
    ColumnSchedule schedule = new ColumnSchedule(sort, base);
    Lists.reverse(levels).forEach(level -> schedule.place(level, needed));
    return schedule.late.isEmpty() ? null : schedule;
  }

  private static boolean isMovable(LogicalPlan node) {
    return node instanceof Project
        && Trees.expressions(node).stream().allMatch(Expression::deterministic)
        && !UserCode.isIn(node);
  }

  /** {@code needed} are the columns that every row must have: sort keys, and what can fail. */
  private void place(LogicalPlan level, Set<ExprId> needed) {
    List<Alias> now = new ArrayList<>();
    List<Alias> later = new ArrayList<>();
    for (Alias alias : aliases(level)) {
      boolean waits =
          !needed.contains(alias.exprId()) && (Costs.isCostly(alias) || readsDeferred(alias));
      (waits ? later : now).add(alias);
    }
    later.forEach(alias -> deferred.add(alias.exprId()));
    if (!now.isEmpty()) {
      early.add(new Stage(now));
    }
    if (!later.isEmpty()) {
      late.add(new Stage(later));
    }
  }

  private boolean readsDeferred(Expression expression) {
    return !Collections.disjoint(deferred, Trees.ids(Trees.references(expression)));
  }

  LogicalPlan base() {
    return base;
  }

  /** Returns the sort's new input, with just the columns that it and all that follows it read. */
  LogicalPlan before(List<Expression> output) {
    List<Expression> afterwards = new ArrayList<>(output);
    afterwards.addAll(Trees.expressions(sort));
    late.forEach(stage -> afterwards.addAll(stage.expressions()));
    return stack(base, early, afterwards);
  }

  /** Adds the deferred columns to the rows that were kept. */
  LogicalPlan after(LogicalPlan kept, List<Expression> output) {
    return stack(kept, late, output);
  }

  /** Drops each column after its last reader, since Spark generates no code for wide rows. */
  private static LogicalPlan stack(
      LogicalPlan input, List<Stage> stages, List<Expression> readers) {
    Map<ExprId, Integer> lastReader = new HashMap<>();
    for (int i = 0; i <= stages.size(); i++) {
      for (Attribute column :
          Trees.references(i < stages.size() ? stages.get(i).expressions() : readers)) {
        lastReader.put(column.exprId(), i);
      }
    }
    LogicalPlan plan = prune(input, lastReader, 0);
    for (int i = 0; i < stages.size(); i++) {
      plan = prune(stages.get(i).over(plan), lastReader, i + 1);
    }
    return plan;
  }

  /** Returns the output as one select list, or null if it takes more. */
  @Nullable List<Expression> inline(List<Expression> output) {
    Stage stage = late.get(0);
    if (late.size() > 1) {
      return null;
    }
    Map<ExprId, Alias> columns = Maps.uniqueIndex(stage.columns, Alias::exprId);
    Map<ExprId, Expression> values = Maps.transformValues(columns, Alias::child);
    return output.stream()
        .map(
            column ->
                column instanceof Attribute attribute && values.containsKey(attribute.exprId())
                    ? Nodes.alias(Trees.substitute(attribute, values), attribute)
                    : Trees.substitute(column, values))
        .toList();
  }

  private static LogicalPlan prune(LogicalPlan plan, Map<ExprId, Integer> lastReader, int next) {
    List<Expression> columns =
        plan instanceof Project ? Trees.expressions(plan) : List.copyOf(Plans.output(plan));
    List<Expression> kept =
        columns.stream()
            .filter(
                column -> lastReader.getOrDefault(((NamedExpression) column).exprId(), -1) >= next)
            .toList();
    return kept.size() == columns.size()
        ? plan
        : Nodes.project(kept, plan instanceof Project project ? project.child() : plan);
  }

  private static List<Alias> aliases(LogicalPlan project) {
    return Lists.newArrayList(Iterables.filter(Trees.expressions(project), Alias.class));
  }
}
