package dev.skiff.internal.planning;

import com.google.common.base.Preconditions;
import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import dev.skiff.internal.spark.Scala;
import dev.skiff.internal.spark.hook.LateRules;
import dev.skiff.internal.spark.reach.Fingerprints;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.commons.lang3.ClassUtils;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.jspecify.annotations.Nullable;
import scala.Enumeration;

/** The table in {@code gates.txt}, which says what each known rule needs of a plan. */
final class Gates {
  /** The bit of the operators that the table calls common. */
  static final long COMMON = 1;

  /** Opens if all the terms of one alternative hold. */
  static final class Gate {
    private final List<List<Predicate<PlanContents>>> alternatives;

    private Gate(List<List<Predicate<PlanContents>>> alternatives) {
      this.alternatives = alternatives;
    }

    /** An unknown node may fail when it is asked something, and then the rule runs. */
    boolean opens(PlanContents contents) {
      try {
        return holds(contents);
      } catch (Exception e) { // Scala throws checked exceptions undeclared.
        return true;
      }
    }

    private boolean holds(PlanContents contents) {
      for (int i = 0; i < alternatives.size(); i++) {
        List<Predicate<PlanContents>> terms = alternatives.get(i);
        int holding = 0;
        while (holding < terms.size() && terms.get(holding).test(contents)) {
          holding++;
        }
        if (holding == terms.size()) {
          return true;
        }
      }
      return false;
    }
  }

  private static final Splitter WORDS = Splitter.on(' ').omitEmptyStrings();
  private static final Set<String> COMMON_NAMES = new HashSet<>();
  private static final List<String> CLASS_NAMES = new ArrayList<>();
  private static final Map<String, Gate> BY_NAME = read();
  private static final ClassValue<Optional<Gate>> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected Optional<Gate> computeValue(Class<?> type) {
          return Optional.ofNullable(BY_NAME.get(shortName(type.getName())))
              .filter(gate -> CheckedCode.contains(type));
        }
      };
  private static final Map<String, Optional<Gate>> BY_OWN_NAME = new ConcurrentHashMap<>();

  private static final ClassValue<Long> BITS =
      new ClassValue<>() {
        @Override
        protected Long computeValue(Class<?> type) {
          long bits =
              Fingerprints.isFromSparksJars(type)
                      && COMMON_NAMES.contains(shortName(type.getName()))
                  ? COMMON
                  : 0;
          for (Class<?> above : ClassUtils.hierarchy(type, ClassUtils.Interfaces.INCLUDE)) {
            int index = CLASS_NAMES.indexOf(shortName(above.getName()));
            bits |= index < 0 ? 0 : 2L << index;
          }
          return bits;
        }
      };

  private Gates() {}

  /** Returns nothing for a rule that is unknown or has changed, and so always runs. */
  static @Nullable Gate of(Rule<?> rule) {
    // Skiff's rewrites share one class.
    Optional<Gate> known =
        rule instanceof LateRules.Named
            ? BY_OWN_NAME.computeIfAbsent(
                rule.ruleName(), name -> Optional.ofNullable(BY_NAME.get(shortName(name))))
            : BY_CLASS.get(rule.getClass());
    return known.orElse(null);
  }

  /** Returns a bit for each class in the table that this one is, or extends. */
  static long bitsOf(Class<?> type) {
    return BITS.get(type);
  }

  /** Returns the rules in the table whose code is not that of a checked release. */
  static List<String> ungated() {
    return CheckedCode.changed().stream()
        .map(Gates::shortName)
        .filter(BY_NAME::containsKey)
        .toList();
  }

  static String shortName(String name) {
    String whole = name.endsWith("$") ? name.substring(0, name.length() - 1) : name;
    return whole.substring(Math.max(whole.lastIndexOf('.'), whole.lastIndexOf('$')) + 1);
  }

  private static Map<String, Gate> read() {
    Map<String, Enumeration.Value> patterns =
        Maps.uniqueIndex(Scala.iterator(TreePattern.values().iterator()), Object::toString);
    Map<String, Gate> gates = new HashMap<>();
    for (String line : Tables.lines("gates.txt")) {
      int colon = line.indexOf(':');
      List<String> words = WORDS.splitToList(line.substring(colon + 1));
      if (line.startsWith("common:")) {
        COMMON_NAMES.addAll(words);
        continue;
      }
      Gate gate =
          new Gate(
              words.stream()
                  .map(
                      word ->
                          Splitter.on('&').splitToList(word).stream()
                              .map(term -> term(term, patterns))
                              .toList())
                  .toList());
      WORDS.split(line.substring(0, colon)).forEach(rule -> gates.put(rule, gate));
    }
    Preconditions.checkState(CLASS_NAMES.size() < Long.SIZE, "gates.txt names too many classes");
    return gates;
  }

  private static Predicate<PlanContents> term(
      String word, Map<String, Enumeration.Value> patterns) {
    String upper = word.toUpperCase(Locale.ROOT);
    if (word.equals(upper)) {
      Enumeration.Value pattern = patterns.get(word);
      return pattern == null ? contents -> true : contents -> contents.has(pattern);
    } else if (Character.isLowerCase(word.charAt(0))) {
      PlanContents.Fact fact = PlanContents.Fact.valueOf(upper);
      return contents -> contents.has(fact);
    }
    if (!CLASS_NAMES.contains(word)) {
      CLASS_NAMES.add(word);
    }
    long bit = 2L << CLASS_NAMES.indexOf(word);
    return contents -> contents.hasClass(bit);
  }
}
