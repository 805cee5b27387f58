package dev.skiff.internal.rewrite.casewhen;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** A set of values of one subject: spans of long keys or strings, and perhaps null. */
public record Keys(List<Span> spans, List<UTF8String> strings, boolean hasNull)
    implements Serializable {
  static final Keys NULL = new Keys(List.of(), List.of(), true);

  /** Both ends are included. */
  public record Span(long low, long high) implements Serializable {}

  /** Returns the set of one constant. */
  public static Keys of(@Nullable Object value, DataType type) {
    if (value == null) {
      return NULL;
    } else if (value instanceof UTF8String string) {
      return new Keys(List.of(), List.of(string), false);
    }
    long key = KeyType.key(value, type);
    return between(key, key);
  }

  static Keys between(long low, long high) {
    return new Keys(low > high ? List.of() : List.of(new Span(low, high)), List.of(), false);
  }

  public static Keys union(List<Keys> sets) {
    return new Keys(
        sets.stream().flatMap(set -> set.spans.stream()).toList(),
        sets.stream().flatMap(set -> set.strings.stream()).toList(),
        sets.stream().anyMatch(Keys::hasNull));
  }

  /** Whether no value is in two of the sets, or listed twice in one. */
  public static boolean areDisjoint(List<Keys> sets) {
    Keys all = union(sets);
    List<Span> spans = all.spans.stream().sorted(Comparator.comparingLong(Span::low)).toList();
    return IntStream.range(1, spans.size()).allMatch(i -> spans.get(i - 1).high < spans.get(i).low)
        && new HashSet<>(all.strings).size() == all.strings.size()
        && sets.stream().filter(Keys::hasNull).count() <= 1;
  }

  /** Returns a set for each span, each string and null. */
  public List<Keys> parts() {
    List<Keys> parts = new ArrayList<>();
    spans.forEach(span -> parts.add(between(span.low, span.high)));
    strings.forEach(string -> parts.add(new Keys(List.of(), List.of(string), false)));
    if (hasNull) {
      parts.add(NULL);
    }
    return parts;
  }

  public int size() {
    return spans.size() + strings.size() + (hasNull ? 1 : 0);
  }

  public boolean hasRanges() {
    return spans.stream().anyMatch(span -> span.low != span.high);
  }
}
