package dev.skiff.internal.planning;

import com.google.common.collect.MapMaker;
import dev.skiff.internal.spark.Scala;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/**
 * Tells whether two operators may make a column of the same id, without a walk of all the steps
 * that have been analysed. That happens when a program selects one {@code Column} in two steps.
 *
 * <pre>
 * Project(s, a#1, s.a AS a#1) over Project(s, s.a AS a#1)
 * </pre>
 *
 * <p>Ids only rise, so one that is above all those of the earlier steps is new.
 */
final class MadeColumns {
  /** For analysed plans, by identity. */
  private static final Map<LogicalPlan, Long> HIGHEST = new MapMaker().weakKeys().makeMap();

  private MadeColumns() {}

  /** Takes the operators that are not analysed yet. */
  static boolean mayRepeat(List<LogicalPlan> operators) {
    Set<Long> made = new HashSet<>();
    long lowest = Long.MAX_VALUE;
    long highestBelow = -1;
    for (LogicalPlan node : operators) {
      for (long id : idsMadeBy(node)) {
        if (!made.add(id)) {
          return true;
        }
        lowest = Math.min(lowest, id);
      }
      for (LogicalPlan child : Scala.list(node.children())) {
        if (child.analyzed()) {
          highestBelow = Math.max(highestBelow, highestIn(child));
        }
      }
    }
    return lowest <= highestBelow;
  }

  private static long highestIn(LogicalPlan analysed) {
    long highest = -1;
    Deque<LogicalPlan> pending = new ArrayDeque<>(List.of(analysed));
    while (!pending.isEmpty()) {
      LogicalPlan node = pending.pop();
      Long known = HIGHEST.get(node);
      if (known != null) {
        highest = Math.max(highest, known);
        continue;
      }
      for (long id : idsMadeBy(node)) {
        highest = Math.max(highest, id);
      }
      pending.addAll(Scala.list(node.children()));
      if (node.containsPattern(TreePattern.PLAN_EXPRESSION())) {
        pending.addAll(Scala.list(node.subqueries()));
      }
    }
    HIGHEST.put(analysed, highest);
    return highest;
  }

  /** A leaf can repeat only in a plan that branches. */
  private static List<Long> idsMadeBy(LogicalPlan node) {
    List<Long> ids = new ArrayList<>();
    if (node.children().nonEmpty()) {
      for (var each = node.expressions().iterator(); each.hasNext(); ) {
        if (each.next() instanceof Alias alias) {
          ids.add(alias.exprId().id());
        }
      }
      if (node.resolved()) {
        node.producedAttributes().iterator().foreach(column -> ids.add(column.exprId().id()));
      }
    }
    return ids;
  }
}
