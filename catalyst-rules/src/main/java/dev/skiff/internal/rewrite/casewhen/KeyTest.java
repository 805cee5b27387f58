package dev.skiff.internal.rewrite.casewhen;

import com.google.common.collect.Lists;
import dev.skiff.internal.analysis.UserCode;
import dev.skiff.internal.spark.ConstantComparison;
import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** A condition that compares one subject with constants, as the values that make it true. */
public record KeyTest(Expression subject, Keys keys) {
  /** Returns null for any other condition. Evaluating one of these always evaluates its subject. */
  public static @Nullable KeyTest of(Expression condition) {
    if (condition instanceof Or) {
      return anyOf(Expressions.disjuncts(condition));
    } else if (condition instanceof And and) {
      return both(of(and.left()), of(and.right()));
    } else if (condition instanceof IsNull test) {
      return hasKeys(test.child()) ? new KeyTest(test.child(), Keys.NULL) : null;
    } else if (condition instanceof BinaryComparison) {
      ConstantComparison comparison = ConstantComparison.of(condition);
      return comparison == null ? null : comparison(comparison, condition instanceof EqualTo);
    } else if (condition instanceof InSet in) {
      // A set of boxed floats has an equality of its own.
      return KeyType.of(in.child().dataType()) == KeyType.FLOATING
          ? null
          : membership(in.child(), Expressions.members(in));
    } else if (condition instanceof In in && in.inSetConvertible()) {
      return membership(
          in.value(), Scala.list(in.list()).stream().map(member -> member.eval(null)).toList());
    }
    return null;
  }

  public boolean hasSubjectOf(KeyTest other) {
    return subject.semanticEquals(other.subject);
  }

  /** Spark draws {@code rand()}, or calls a UDF, again for each condition. */
  private static boolean hasKeys(Expression subject) {
    return subject.deterministic()
        && !UserCode.isIn(subject)
        && KeyType.of(subject.dataType()) != null;
  }

  private static @Nullable KeyTest membership(Expression subject, List<Object> members) {
    if (!hasKeys(subject)) {
      return null;
    }
    DataType type = subject.dataType();
    return new KeyTest(
        subject,
        Keys.union(
            members.stream().filter(Objects::nonNull).map(value -> Keys.of(value, type)).toList()));
  }

  private static @Nullable KeyTest anyOf(List<Expression> conditions) {
    List<KeyTest> tests = new ArrayList<>();
    for (Expression condition : conditions) {
      KeyTest test = of(condition);
      if (test == null || (!tests.isEmpty() && !test.hasSubjectOf(tests.get(0)))) {
        return null;
      }
      tests.add(test);
    }
    return new KeyTest(tests.get(0).subject, Keys.union(Lists.transform(tests, KeyTest::keys)));
  }

  private static @Nullable KeyTest both(@Nullable KeyTest left, @Nullable KeyTest right) {
    if (left == null || right == null || !left.hasSubjectOf(right)) {
      return null;
    } else if (!isOneSpan(left.keys) || !isOneSpan(right.keys)) {
      return null;
    }
    Keys.Span first = left.keys.spans().get(0);
    Keys.Span second = right.keys.spans().get(0);
    return new KeyTest(
        left.subject,
        Keys.between(Math.max(first.low(), second.low()), Math.min(first.high(), second.high())));
  }

  private static boolean isOneSpan(Keys keys) {
    return keys.size() == 1 && keys.spans().size() == 1;
  }

  private static @Nullable KeyTest comparison(ConstantComparison comparison, boolean plainEquals) {
    Expression subject = comparison.subject();
    Literal constant = comparison.constant();
    // na.replace compares a bigint as a double, which tells all numbers of this size apart.
    if (plainEquals
        && subject instanceof Cast cast
        && cast.child().dataType() instanceof LongType
        && constant.value() instanceof Double value
        && value == Math.rint(value)
        && Math.abs(value) < 0x1p53) {
      subject = cast.child();
      constant = new Literal(value.longValue(), DataTypes.LongType);
    }
    if (!constant.dataType().equals(subject.dataType()) || !hasKeys(subject)) {
      return null;
    } else if (comparison.isEquality()) {
      return new KeyTest(subject, Keys.of(constant.value(), constant.dataType()));
    } else if (constant.value() instanceof UTF8String) {
      return null;
    }
    long key = KeyType.key(constant.value(), constant.dataType());
    boolean below = comparison.below();
    int gap = comparison.equal() ? 0 : 1;
    if (gap == 1 && key == (below ? Long.MIN_VALUE : Long.MAX_VALUE)) {
      return new KeyTest(subject, Keys.union(List.of()));
    }
    return new KeyTest(
        subject,
        below ? Keys.between(Long.MIN_VALUE, key - gap) : Keys.between(key + gap, Long.MAX_VALUE));
  }
}
