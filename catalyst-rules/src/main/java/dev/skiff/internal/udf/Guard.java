package dev.skiff.internal.udf;

import com.google.common.collect.ImmutableList;
import dev.skiff.internal.spark.Expressions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/**
 * Collects the condition under which a row needs the original function, and knows which rows reach
 * the step that is being translated.
 *
 * <p>No translated expression can fail, so any of them may be evaluated on any row. Its value means
 * something only in the rows that reach it and have not failed the guard before.
 */
public final class Guard {
  private record Failure(List<Expression> path, Expression condition) {}

  private final Set<Failure> failures = new LinkedHashSet<>();

  /** The tests that a row has passed to get here. */
  List<Expression> path = List.of();

  boolean skippedCode;

  /** Whether the original function may take steps that the translation has not looked at. */
  public boolean hasSkippedCode() {
    return skippedCode;
  }

  /** Sends the rows that get here and meet a condition to the original function. */
  public void failIf(Expression condition) {
    if (condition.equals(Terms.FALSE) || rulesOut(condition)) {
      return;
    }
    for (int depth = 0; depth < path.size(); depth++) {
      if (failures.contains(new Failure(path.subList(0, depth), condition))) {
        return;
      }
    }
    failures.add(new Failure(path, condition));
  }

  /** Whether a condition is plainly false in the rows that get here. */
  public boolean rulesOut(Expression condition) {
    Expression opposite = Terms.not(condition);
    return path.stream().anyMatch(test -> Expressions.conjuncts(test).contains(opposite));
  }

  /** Returns a value that is null where it is unknown, having sent those rows away. */
  public Expression known(Expression value) {
    failIf(Terms.isNull(value));
    return value;
  }

  /** Translates a step that only the rows which pass a test take. */
  public <T extends @Nullable Object> T within(Expression test, Supplier<T> step) {
    List<Expression> outer = path;
    path = extend(path, test);
    T result = step.get();
    path = outer;
    return result;
  }

  static List<Expression> extend(List<Expression> path, Expression test) {
    return test.equals(Terms.TRUE)
        ? path
        : ImmutableList.<Expression>builder().addAll(path).add(test).build();
  }

  public boolean isUnconditional() {
    return path.isEmpty();
  }

  /** Returns the guard, which is true for the rows that failed, and otherwise false. */
  public Expression failed() {
    return failed(List.copyOf(failures), 0);
  }

  /** Failures with a test in common share it, so that the guard grows no faster than the code. */
  private static Expression failed(List<Failure> failures, int depth) {
    Expression any = Terms.FALSE;
    Map<Expression, List<Failure>> byTest = new LinkedHashMap<>();
    for (Failure failure : failures) {
      if (failure.path.size() == depth) {
        any = Terms.or(any, failure.condition);
      } else {
        byTest.computeIfAbsent(failure.path.get(depth), test -> new ArrayList<>()).add(failure);
      }
    }
    for (Map.Entry<Expression, List<Failure>> group : byTest.entrySet()) {
      // What fails is rare, and so the quicker to rule out.
      any = Terms.or(any, Terms.and(failed(group.getValue(), depth + 1), group.getKey()));
    }
    return any;
  }
}
