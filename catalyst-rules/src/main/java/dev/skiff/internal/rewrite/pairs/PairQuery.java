package dev.skiff.internal.rewrite.pairs;

import com.google.common.collect.Lists;
import dev.skiff.internal.spark.Trees;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link RollingPairs} computes, apart from its input.
 *
 * @param names those of the paired columns
 * @param filters conjuncts that cannot fail, bound to the four output columns. A filter above tests
 *     them again, so they only tell what may be left out.
 */
public record PairQuery(Rolling rolling, List<String> names, List<Expression> filters)
    implements Serializable {
  static final int ORDER = 0;
  static final int LEFT = 1;
  static final int RIGHT = 2;
  static final int VALUE = 3;

  public long pairs() {
    return names.size() * (names.size() - 1L) / 2;
  }

  /** Returns the rows that pass the filters on the order column, given each row's value. */
  public BitSet rows(int count, IntFunction<@Nullable Object> order) {
    List<Expression> tests = filtersOn(Set.of(ORDER));
    InternalRow values = new GenericInternalRow(VALUE + 1);
    BitSet rows = new BitSet(count);
    rows.set(0, count);
    for (int row = 0; !tests.isEmpty() && row < count; row++) {
      values.update(ORDER, order.apply(row));
      rows.set(row, passes(tests, values));
    }
    return rows;
  }

  /**
   * Returns the pairs of a tile that pass the filters on names, as a {@link PairScope} has them.
   */
  public List<BitSet> partners(Tile tile) {
    List<Expression> onLeft = filtersOn(Set.of(LEFT));
    List<Expression> onRight = filtersOn(Set.of(RIGHT));
    List<Expression> onBoth = filtersOn(Set.of(LEFT, RIGHT));
    InternalRow values = new GenericInternalRow(VALUE + 1);
    List<UTF8String> rightNames =
        names.subList(tile.rightFrom(), tile.rightTo()).stream()
            .map(UTF8String::fromString)
            .toList();
    BitSet rights = new BitSet();
    for (int right = 0; right < rightNames.size(); right++) {
      values.update(RIGHT, rightNames.get(right));
      rights.set(right, passes(onRight, values));
    }
    List<BitSet> all = new ArrayList<>();
    for (int left = 0; left < tile.leftWidth(); left++) {
      values.update(LEFT, UTF8String.fromString(names.get(tile.leftFrom() + left)));
      BitSet partners = passes(onLeft, values) ? (BitSet) rights.clone() : new BitSet();
      partners.clear(0, tile.firstPartner(left));
      for (int right = partners.nextSetBit(0);
          right >= 0 && !onBoth.isEmpty();
          right = partners.nextSetBit(right + 1)) {
        values.update(RIGHT, rightNames.get(right));
        partners.set(right, passes(onBoth, values));
      }
      all.add(partners);
    }
    return all;
  }

  public ValueRange values() {
    return PassingValues.of(filters, VALUE);
  }

  private List<Expression> filtersOn(Set<Integer> ordinals) {
    return filters.stream().filter(filter -> ordinals(filter).equals(ordinals)).toList();
  }

  private static Set<Integer> ordinals(Expression filter) {
    return Set.copyOf(
        Lists.transform(
            Trees.parts(List.of(filter), BoundReference.class), BoundReference::ordinal));
  }

  private static boolean passes(List<Expression> tests, InternalRow values) {
    for (Expression test : tests) {
      if (!Boolean.TRUE.equals(test.eval(values))) {
        return false;
      }
    }
    return true;
  }

  @Override
  public String toString() {
    return "%s of %s columns, window %s, minPeriods %s, filters %s"
        .formatted(
            rolling.statistic().column(),
            names.size(),
            rolling.window(),
            rolling.minPeriods(),
            filters);
  }
}
