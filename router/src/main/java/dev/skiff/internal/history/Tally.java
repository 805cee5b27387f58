package dev.skiff.internal.history;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import dev.skiff.internal.plan.Reason;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Counts the queries of all sessions, whose histories keep only the most recent ones. */
public final class Tally {
  /** The queries that ran locally, and the rest by one reason that stands for its code. */
  public record Counts(long local, Map<String, Integer> reasons) {}

  private static final Multiset<Reason.Code> CODES = EnumMultiset.create(Reason.Code.class);
  private static final Map<Reason.Code, String> EXAMPLES = new EnumMap<>(Reason.Code.class);
  private static long local;

  private Tally() {}

  static synchronized void add(@Nullable Reason reason, UnaryOperator<String> redact) {
    if (reason == null) {
      local++;
    } else {
      CODES.add(reason.code());
      EXAMPLES.computeIfAbsent(reason.code(), code -> redact.apply(reason.toString()));
    }
  }

  /** Returns the counts since the last call. */
  public static synchronized Counts take() {
    Map<String, Integer> reasons = new HashMap<>();
    EXAMPLES.forEach((code, example) -> reasons.put(example, CODES.count(code)));
    Counts counts = new Counts(local, reasons);
    local = 0;
    CODES.clear();
    EXAMPLES.clear();
    return counts;
  }
}
