package dev.skiff.internal.rewrite.casewhen;

import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Nodes;
import dev.skiff.internal.spark.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/** An IF or a CASE as one list of branches, with those that are nested in its ELSE. */
record Cases(List<Map.Entry<Expression, Expression>> branches, Expression otherwise) {
  static boolean isConditional(Expression node) {
    return node instanceof CaseWhen || node instanceof If;
  }

  static boolean mayBeIn(TreeNode<?> tree) {
    return tree.containsPattern(TreePattern.CASE_WHEN()) || tree.containsPattern(TreePattern.IF());
  }

  static Cases of(Expression conditional) {
    List<Map.Entry<Expression, Expression>> branches = new ArrayList<>();
    Expression rest = conditional;
    while (isConditional(rest)) {
      if (rest instanceof If choice) {
        branches.add(Map.entry(choice.predicate(), choice.trueValue()));
        rest = choice.falseValue();
      } else if (rest instanceof CaseWhen choice) {
        branches.addAll(Expressions.branches(choice));
        rest =
            Scala.optional(choice.elseValue())
                .orElseGet(() -> new Literal(null, choice.dataType()));
      }
    }
    for (int i = 0; i < branches.size(); i++) {
      if (branches.get(i).getKey().equals(Nodes.literal(true))) {
        return new Cases(branches.subList(0, i), branches.get(i).getValue());
      }
    }
    return new Cases(branches, rest);
  }
}
