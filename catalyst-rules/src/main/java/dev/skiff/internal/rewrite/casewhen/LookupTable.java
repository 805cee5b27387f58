package dev.skiff.internal.rewrite.casewhen;

import com.google.common.collect.ImmutableMap;
import java.io.Serializable;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The constant part of a {@link CaseLookup}. A branch is a position in its list of key sets, and
 * the one after the last is ELSE. Each has either a constant, or an operand that computes its
 * result.
 */
public final class LookupTable implements Serializable {
  private final List<Keys> keys;
  private final List<Literal> literals;
  private final int[] operands;
  private final @Nullable Object[] constants;
  private final LongIndex longs;
  private final ImmutableMap<UTF8String, Integer> strings;
  private final int longestString;
  private final int nullBranch;

  /** The literal of a branch counts only if its operand is zero. */
  LookupTable(List<Keys> keys, List<Literal> literals, int[] operands) {
    this.keys = List.copyOf(keys);
    this.literals = List.copyOf(literals);
    this.operands = operands;
    constants = literals.stream().map(Literal::value).toArray();
    longs = LongIndex.of(keys);
    Map<UTF8String, Integer> first = new LinkedHashMap<>();
    int withNull = keys.size();
    for (int branch = keys.size() - 1; branch >= 0; branch--) {
      for (UTF8String string : keys.get(branch).strings()) {
        first.put(string, branch);
      }
      withNull = keys.get(branch).hasNull() ? branch : withNull;
    }
    strings = ImmutableMap.copyOf(first);
    longestString = first.keySet().stream().mapToInt(UTF8String::numBytes).max().orElse(0);
    nullBranch = withNull;
  }

  /** Returns the number of branches, with ELSE. */
  public int size() {
    return operands.length;
  }

  public int find(long key) {
    return longs.find(key);
  }

  public int find(UTF8String key) {
    Integer branch = key.numBytes() > longestString ? null : strings.get(key);
    return branch == null ? operands.length - 1 : branch;
  }

  public int findNull() {
    return nullBranch;
  }

  /** Returns the position of the operand that computes a branch, or zero if it has a constant. */
  public int operand(int branch) {
    return operands[branch];
  }

  public @Nullable Object constant(int branch) {
    return constants[branch];
  }

  boolean hasNullConstant() {
    return IntStream.range(0, size()).anyMatch(i -> operands[i] == 0 && constants[i] == null);
  }

  @Override
  public boolean equals(Object other) {
    return other == this
        || (other instanceof LookupTable that
            && keys.equals(that.keys)
            && literals.equals(that.literals)
            && Arrays.equals(operands, that.operands));
  }

  @Override
  public int hashCode() {
    return Objects.hash(keys, literals);
  }
}
