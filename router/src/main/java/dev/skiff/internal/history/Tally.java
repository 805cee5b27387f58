package dev.skiff.internal.history;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import dev.skiff.internal.plan.Reason;
import dev.skiff.internal.spark.state.ApplicationScope;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Counts the queries of an application's sessions, whose histories keep only the most recent ones.
 */
public final class Tally {
  /** The queries that ran locally, and the rest by one reason that stands for its code. */
  public record Counts(long local, Map<String, Integer> reasons) {}

  private final Multiset<Reason.Code> codes = EnumMultiset.create(Reason.Code.class);
  private final Map<Reason.Code, String> examples = new EnumMap<>(Reason.Code.class);
  private long local;

  private Tally() {}

  public static Tally of(ApplicationScope application) {
    return application.part(Tally.class, Tally::new);
  }

  synchronized void add(@Nullable Reason reason, UnaryOperator<String> redact) {
    if (reason == null) {
      local++;
    } else {
      codes.add(reason.code());
      examples.computeIfAbsent(reason.code(), code -> redact.apply(reason.toString()));
    }
  }

  /** Returns the counts since the last call. */
  public synchronized Counts take() {
    Map<String, Integer> reasons = new HashMap<>();
    examples.forEach((code, example) -> reasons.put(example, codes.count(code)));
    Counts counts = new Counts(local, reasons);
    local = 0;
    codes.clear();
    examples.clear();
    return counts;
  }
}
