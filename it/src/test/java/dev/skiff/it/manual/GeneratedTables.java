package dev.skiff.it.manual;

import dev.skiff.bench.race.Sessions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/**
 * The tables that follow from the code. A page has each between the comments {@code table: NAME}
 * and {@code end}.
 */
public final class GeneratedTables {
  private static final Pattern PLACE =
      Pattern.compile("(?s)(<!-- table: (\\w+) -->\n).*?(<!-- end -->)");

  private final Map<String, String> tables;

  GeneratedTables(SparkSession spark) {
    Coverage coverage = new Coverage(spark);
    tables =
        Map.of(
            "settings",
            Declarations.settings(),
            "reasons",
            Declarations.reasons(),
            "reaches",
            Declarations.reaches(),
            "packages",
            Declarations.packages(),
            "operators",
            coverage.operators(),
            "expressions",
            coverage.expressions(),
            "aggregates",
            coverage.aggregates());
  }

  /** Brings the manual up to date. */
  public static void main(String[] arguments) throws IOException {
    try (Sessions sessions = Sessions.start()) {
      GeneratedTables tables = new GeneratedTables(sessions.skiff());
      for (Path page : Checkout.pages()) {
        String written = Checkout.read(page);
        if (!tables.fill(written).equals(written)) {
          Files.writeString(page, tables.fill(written));
          System.out.println("Updated " + Checkout.ROOT.relativize(page));
        }
      }
    }
  }

  Set<String> names() {
    return tables.keySet();
  }

  static Stream<String> namesIn(String page) {
    return PLACE.matcher(page).results().map(place -> place.group(2));
  }

  /** Returns a page with today's tables. */
  String fill(String page) {
    return PLACE
        .matcher(page)
        .replaceAll(
            place -> {
              String table = Objects.requireNonNull(tables.get(place.group(2)), place.group(1));
              return Matcher.quoteReplacement(place.group(1) + table + place.group(3));
            });
  }
}
