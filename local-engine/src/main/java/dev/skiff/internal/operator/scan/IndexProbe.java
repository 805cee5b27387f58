package dev.skiff.internal.operator.scan;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.skiff.internal.cache.KeyRanges;
import dev.skiff.internal.column.Kind;
import dev.skiff.internal.column.VectorBuilder;
import dev.skiff.internal.spark.Expressions;
import dev.skiff.internal.spark.Trees;
import dev.skiff.internal.spark.Values;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.UserDefinedType;

/**
 * A part of a filter that an index on one column can answer: an equality, an IN list or a range,
 * against constants.
 */
record IndexProbe(int column, KeyRanges ranges) {
  private static final int LONGEST_LIST = 64;

  /** Finds the probes, equalities first, among conjuncts of which none can fail. */
  static List<IndexProbe> in(List<Expression> conjuncts, List<Attribute> columns) {
    List<IndexProbe> probes = new ArrayList<>();
    Map<Integer, KeyRanges> bounds = new LinkedHashMap<>();
    for (Expression conjunct : conjuncts) {
      List<Expression> operands = operands(conjunct);
      boolean mirrored = conjunct instanceof BinaryComparison && operands.get(0) instanceof Literal;
      operands = mirrored ? Lists.reverse(operands) : operands;
      int column =
          operands.size() < 2 ? -1 : Iterables.indexOf(columns, operands.get(0)::semanticEquals);
      if (column < 0
          || operands.size() > 1 + LONGEST_LIST
          || !isIndexable(columns.get(column).dataType())) {
        continue;
      }
      List<Expression> constants = operands.subList(1, operands.size());
      if (!constants.stream()
          .allMatch(constant -> constant instanceof Literal literal && literal.value() != null)) {
        continue;
      }
      if (conjunct instanceof EqualTo
          || conjunct instanceof EqualNullSafe
          || conjunct instanceof In
          || conjunct instanceof InSet) {
        KeyRanges.Keying keying =
            columns.get(column).dataType() instanceof StringType
                ? KeyRanges.Keying.HASHED
                : KeyRanges.Keying.ORDERED;
        long[] keys =
            constants.stream().mapToLong(constant -> key(keying, constant)).distinct().toArray();
        probes.add(new IndexProbe(column, new KeyRanges(keying, keys, keys)));
      } else if (conjunct instanceof BinaryComparison) {
        KeyRanges range =
            bounds.computeIfAbsent(
                column,
                first ->
                    new KeyRanges(
                        KeyRanges.Keying.ORDERED,
                        new long[] {Long.MIN_VALUE},
                        new long[] {Long.MAX_VALUE}));
        long key = key(range.keying(), constants.get(0));
        if ((conjunct instanceof LessThan || conjunct instanceof LessThanOrEqual) != mirrored) {
          range.highs()[0] = Math.min(range.highs()[0], key);
        } else {
          range.lows()[0] = Math.max(range.lows()[0], key);
        }
      }
    }
    bounds.forEach((column, range) -> probes.add(new IndexProbe(column, range)));
    return probes;
  }

  /** Spark turns a list of more than ten constants into a set, whose members are not children. */
  private static List<Expression> operands(Expression conjunct) {
    List<Expression> operands = Trees.children(conjunct);
    if (conjunct instanceof InSet in && in.hset().size() <= LONGEST_LIST) {
      for (Object member : Expressions.members(in)) {
        if (member != null) {
          operands.add(new Literal(member, in.child().dataType()));
        }
      }
    }
    return operands;
  }

  private static boolean isIndexable(DataType type) {
    return !(type instanceof UserDefinedType<?>)
        && (Kind.isAlwaysLong(type) || Kind.of(type).isFloating() || Values.isPlainString(type));
  }

  private static long key(KeyRanges.Keying keying, Expression constant) {
    return keying.key(
        VectorBuilder.repeat(constant.dataType(), ((Literal) constant).value(), 1), 0);
  }
}
