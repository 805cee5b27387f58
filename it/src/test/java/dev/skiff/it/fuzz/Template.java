package dev.skiff.it.fuzz;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.base.Verify;
import dev.skiff.bench.race.Resource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A line of templates.txt, which explains the notation.
 *
 * @param result the name of a type, or T
 * @param range the types that T may stand for
 */
record Template(Kind kind, String result, List<Type> range, String text) {
  enum Kind {
    SCALAR,
    AGGREGATE,
    DISTINCT,
    ORDER_DEPENDENT,
    ONE_PARTITION,
    RANKING,
    POSITIONAL
  }

  private static final Pattern HEADING = Pattern.compile("\\[(\\w+) (\\w+)(?: T=(\\w+))? x(\\d+)]");
  private static final Map<Kind, List<Template>> BY_KIND = load();

  /** The templates of a kind, each repeated according to its weight. */
  static List<Template> of(Kind kind) {
    return BY_KIND.get(kind);
  }

  boolean isGeneric() {
    return result.equals("T");
  }

  boolean canGive(Type type) {
    return isGeneric() ? range.contains(type) : result.equals(type.name());
  }

  private static Map<Kind, List<Template>> load() {
    List<Template> templates = new ArrayList<>();
    Matcher heading = HEADING.matcher("");
    for (String line : Resource.text(Template.class, "templates.txt").lines().toList()) {
      if (line.startsWith("[")) {
        Verify.verify(heading.reset(line).matches(), "Not a heading: %s", line);
      } else if (!line.isBlank() && !line.startsWith("#")) {
        Kind kind = Kind.valueOf(heading.group(1).toUpperCase(Locale.ROOT));
        List<Type> range = Type.named(heading.group(3) == null ? "INT" : heading.group(3));
        Template template = new Template(kind, heading.group(2), range, line);
        templates.addAll(Collections.nCopies(Integer.parseInt(heading.group(4)), template));
      }
    }
    return templates.stream().collect(groupingBy(Template::kind));
  }
}
